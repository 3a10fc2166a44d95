"""The tracker's tuned numbers."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class FlowLimit:
    """How long optical flow may stand in for the hand network, and the largest `FlowResidual` allowed."""

    seconds: float
    travel: float
    bending: float
    mismatch: float
    worst_mismatch: float


@dataclass(frozen=True)
class TrackerConfig:
    """Scores and presences are probabilities. A hand's ROI is about twice as wide as the hand."""

    # Noticing change, in grey levels of the thumbnail.
    least_change: float = 14  # Above sensor noise and compression, below a hand on any background.
    dim_change_share: float = 0.2  # In a dim picture the threshold is this share of the brightness,
    least_dim_change: float = 3  # down to this.
    hand_thickness: float = 0.3  # Face widths. Thinner changes are the edges of a swaying body.
    head_reach: float = 1.2  # Face widths from the nose. A change that lies within this is the head's own.

    # Searching for palms. Periods are in seconds.
    least_palm_score: float = 0.5
    faint_palm_score: float = 0.3  # An entering hand is blurred: this earns a search on the next frame.
    faint_palm_presence: float = 0.8  # Needed to confirm a faint palm.
    search_period: float = 0.11
    slow_search_period: float = 0.5  # While only the known hand and its arm move.
    retry_periods: tuple[float, ...] = (0.5, 2.0)  # Once the picture is still, as the detector can miss.
    quick_search_side: float = 7.3  # Face widths. A quick search covers this much, at half the cost,
    quick_search_drop: float = 2.0  # around a point this far below the nose.
    full_search_period: float = 0.5  # Searches are quick until the last full one is this old.
    least_pair_ratio: float = 0.35  # A hand this much smaller than the other is someone's further back.

    # Following a hand.
    least_presence: float = 0.5
    kept_presence: float = 0.3  # Enough for a hand that is already followed.
    sure_presence: float = 0.75
    lost_hand_seconds: float = 0.5  # For how long a hand that comes back keeps its side.
    smooth_flow: FlowLimit = FlowLimit(0.085, travel=0.15, bending=0.05, mismatch=12, worst_mismatch=30)
    held_flow: FlowLimit = FlowLimit(0.15, travel=0.08, bending=0.02, mismatch=7, worst_mismatch=14)
    still_flow: FlowLimit = FlowLimit(0.35, travel=0.04, bending=0.012, mismatch=5, worst_mismatch=10)
    resting_flow: FlowLimit = FlowLimit(1.0, travel=0.3, bending=0.3, mismatch=30, worst_mismatch=math.inf)
    lost_joint_mismatch: float = 40.0  # Grey levels, counted for a joint that optical flow loses.
    jump_penalty: float = 6.0  # Added to a match's relative cost, per squared ROI side from the prediction.
    worst_aim: float = 0.2  # ROI sides. An ROI further off centre distorts the landmarks.
    hopeless_presence: float = 0.1  # Below this, a second look from where the first one points is no use.
    blurring_step: float = 0.15  # ROI sides a frame. A faster hand is blurred, so flow does not follow it.
    leaving_seconds: float = 0.13  # A hand lost this soon before it would leave the picture is not sought.

    # Hands that touch, and finding one by its arm. Periods are in seconds, and lengthen while looks fail.
    touching: float = 0.6  # ROI sides between the centres.
    covered_seconds: float = 0.45  # For how long a hand that the other hides keeps its last shape.
    arm_change: float = 0.12  # The share of the picture around an arm whose change earns a look at the pose.
    arm_periods: tuple[float, ...] = (0.12, 0.12, 0.25, 0.5, 1.0)
    first_arm_periods: tuple[float, ...] = (0.05, 0.05, 0.05, 0.05, 0.12, 0.12, 0.25, 0.5)  # With no hand up.
    lowered_arm_periods: tuple[float, ...] = (0.25, 0.5, 1.0)
    watched_search_period: float = 1.0  # Replaces `slow_search_period` while the other arm is watched.
    least_visibility: float = 0.7  # Of a wrist.
    sure_visibility: float = 0.9  # Of a wrist whose hand is taken to be there, even if it is mostly hidden.
    shape_seconds: float = 2.0  # For how long the shape in which that hand was last seen stands in for it.
    guess_seconds: float = 0.25  # After this, the arm of such a hand is looked at again.
    arm_presence: float = 0.4  # Enough for a hand at the end of a raised arm.
    lone_arm_presence: float = 0.2  # The same with no other hand up to mistake for it, and a sure wrist.
    always_ask_arms: bool = False  # Wherever no palm is found, and not only where one is faint or dim.
    slip_rightness: float = 0.6  # A measurement whose rightness changes by this,
    slip_turn: float = 0.7  # and which has turned by this many radians, is of the other hand.
    same_fingers: float = 0.08  # ROI sides. Fingers this near the other hand's joints may be that hand's.
    worst_bend: float = 0.95  # Radians from its forearm. Such a hand that bends further repeats the other,
    wrong_rightness: float = 0.7  # and so does one whose rightness is this far from its arm's.
    guessed_bend: float = 0.7  # The most that a guessed hand bends.
    elbow_seconds: float = 0.5  # For how long the arms as last seen will do to judge that.

    # Telling right from left, in log odds.
    most_evidence: float = 12.0  # Bounds how long a wrong start can last.
    switch_margin: float = 2.0  # Needed to change a hand's slot.
    contradiction: float = 1.5  # Needed to say that a new hand is not the one just lost.
    unsure_evidence: float = 0.5  # With less than this either way, the pose is asked.
    arm_evidence: float = 2.5  # For a forearm well to one side of the face.

    # Finding faces. Periods are in seconds.
    least_face_score: float = 0.6
    least_survey_score: float = 0.4  # A survey covers the whole picture; each find is confirmed close up.
    head_period: float = 0.45
    survey_period: float = 3.0
    faceless_survey_periods: tuple[float, ...] = (0.1, 0.2, 0.4, 1.0)
    large_change: float = 0.15  # The share of the head, or of the picture, whose change earns a look.
    small_change: float = 0.002  # The share of the picture that must change before a periodic survey.
    hidden_face_seconds: float = 4.0  # A hand hides a face for the length of a sign or two.
    close_up_seconds: float = 30.0  # For how long faces behind a close-up hand are ignored.
    head_roi: float = 3.5  # Face widths.
    hidden_takeover_ratio: float = 0.85  # A new face this share of a vanished one is taken to be the same.
    tile_share: float = (
        0.4  # Of the picture's longer side, for finding faces that a survey is too coarse for.
    )
    glance_period: float = 0.19  # How often the tiles are checked for movement,
    tile_period: float = 1.0  # and how often one of them is examined again.

    # Whom to follow among several people.
    most_people: int = 4
    same_row: float = 0.7  # Someone whose face is less than this share of the largest is further back.
    takeover_ratio: float = 1.3  # A face this much larger takes over from someone who has not signed.
    stride: float = 0.7  # Face widths sideways between two looks. Someone who moves further is walking,
    settling_seconds: float = 0.6  # until they have kept their place for this long.
    signing_depth: float = 4.0  # Face widths below the nose. A lower hand may swing, but does not sign.
    signing_speed: float = 0.8  # Face widths a second.
    held_share: float = 0.02  # What a second of a still, raised hand counts for.
    least_signing: float = 0.25  # Seconds, to count as someone who signs.
    least_stay: float = 2.0  # Seconds, to count as taking part without signing.
    signing_half_life: float = 5.0  # Seconds in which a live stream forgets half of someone's signing.
    interrupting_ratio: float = 4.0  # How much more signing it takes to displace someone whose hand is up.

    # Which hands are the signer's. Nearness is a hand's size over its size at the face's distance.
    reach: float = 5.5  # Face widths from the shoulders.
    least_nearness: float = 0.55
    usual_nearness: float = 1.3
    most_nearness: float = 4.0  # A nearer hand is a close-up.
