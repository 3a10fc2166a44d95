"""The tuned numbers of training and recognition, and the check of the user's own settings.

A step is one row of features: 1/15 s. A nat is a unit of log-likelihood.
"""

from dataclasses import dataclass
from numbers import Real
from typing import get_args

from ...features.errors import ArgumentError
from ...hmm.emissions.config import EmissionConfig
from ..types import Hand


@dataclass(frozen=True)
class ModelConfig(EmissionConfig):
    """What shapes a model's Gaussians, its topology and the features that its weights apply to.

    Each model stores its own copy, so a change to these defaults affects new models only.
    """

    location_directions: int = 8  # LDA directions kept of each hand's location stream
    handshape_directions: int = 44  # and of its handshape stream
    swap_cost: float = 4.0  # nats for reading a step with the hands swapped, as trackers confuse them
    min_states: int = 6  # of a sign
    max_states: int = 16
    steps_per_state: float = 1.2
    stay_probability: float = 0.6  # of a state's self-loop
    edge_cost: float = 8.0  # nats for each state left out at a sign's start or end, as in fluent signing
    n_best: int = 6  # sign HMMs, as seen or mirrored, that are rescored for each segment
    fast_match: int = 40  # sign HMMs that are scored at all, chosen by their exemplars
    segment_features: bool = True  # whether rescoring uses more than the fit and the number of examples
    idle_share: float = 0.3  # of a segment's steps that must show a second hand, for it to count as idle
    idle_speed: float = 0.04  # face widths a step that it moves at most
    idle_distance: float = 0.9  # face widths that it keeps from the other hand
    backwards_margin: float = 4.0  # nats a step; a segment that gains more played backwards is not the sign
    duration_share: float = 0.7  # of a sign's usual duration; a shorter segment counts as too short
    duration_limit: float = 15.0  # steps; a longer usual duration counts as this


@dataclass(frozen=True)
class MirrorConfig:
    """The posterior that a signer is to be read in a mirror. All are in log odds."""

    prior: float = 1.5  # that a signer leads with the hand that the training signers led with
    fit_scale: float = 0.4  # for each nat a step by which the mirror image fits better
    dominance_scale: float = 2.0  # for a segment in which one hand does all the moving
    limit: float = 3.0  # the most that a stream's earlier signs count, so that the signer can change


@dataclass(frozen=True)
class VariantConfig:
    """How a sign's clips become demonstrations."""

    same_variant: float = 0.6  # the least cosine between the exemplars of two clips of one variant
    same_bones: float = 0.7  # the same for their bones' directions, in a model without an encoder
    most_averaged: int = 8  # clips of a variant
    bandwidth: float = 0.5  # hand sizes, over all bones; hands that differ by much more are not averaged
    slow: float = 2.0  # poses, the deviation of a Gaussian; what changes faster follows one clip
    most_stretch: float = 1.25  # the factor by which a bone may change, to give a standard hand
    least_shown: float = 0.45  # how often a hand must be raised to be drawn, as a share of the other's


@dataclass(frozen=True)
class TrainingConfig:
    # The settings of a new model. One that is added to keeps its own.
    model: ModelConfig = ModelConfig(stream_weight=0.65, outlier_cost=1.0)
    model_without_encoder: ModelConfig = ModelConfig(outlier_cost=2.0)
    mirror: MirrorConfig = MirrorConfig()
    variants: VariantConfig = VariantConfig()
    min_steps: int = 2  # with a raised hand, for each sign of a clip
    min_dominance: float = 0.15  # of the left hand, for a training clip to be tried in the mirror
    garbage_steps: int = 30  # of background footage, for each garbage model
    max_garbage_models: int = 100  # added in one run
    acoustic_scale: float = 0.6  # of Baum-Welch; below 1, alignments are softer
    clip_iterations: int = 1  # few, because at convergence the states fit the quirks of their few examples
    sentence_iterations: int = 10  # used instead if any example has several signs
    own_cosine: float = 0.85  # usual between the exemplars of one person's takes of a sign
    handicap_scale: float = 12.0  # log odds for each unit by which old takes fall short of that
    max_handicap: float = 3.0  # log odds
    confusable_distance: float = 24.0  # squared deviations a step; takes of one sign are mostly closer
    mirror_image_distance: float = 20.0  # the same unit; a sign this close to another's image mirrors it
    sweep_purity: float = 0.75  # the least share of a sweep's energy that goes in one direction
    sweep_width: float = 1.5  # face widths that a sweep covers at least
    same_handshape: float = 0.23  # hand sizes: RMS difference of fingertip distances within a handshape


@dataclass(frozen=True)
class DecoderConfig:
    mirror: MirrorConfig = MirrorConfig()
    beam: float = 200.0  # nats
    grammar_beam: float = 600.0  # nats
    insertion_penalty: float = 45.0  # nats for each sign
    language_weight: float = 12.0  # scales a grammar's log probabilities
    threshold_share: float = 0.65  # of the best state's log-likelihood ratio, that the threshold model gets
    threshold_cost: float = 2.0  # nats a step in the threshold model
    threshold_entry_cost: float = 100.0  # nats; high, because rescoring can still reject a segment
    alignment_width: int = 400  # states on each side of the likeliest place that forced alignment searches
    alignment_threshold_states: int = 1000  # the most states that its threshold model follows
    fidget_memory: float = 4.0  # seconds over which raised hands with no sign make "no sign" likelier
    signing_bonus: float = 0.5  # taken off the fidgeting just after a sign, since signs come in runs
    return_gap: float = 0.3  # seconds after a sign within which the hand's way back from it begins
    belief_interval: int = 4  # steps for which the belief keeps the limits that rescoring gave it
    undecided_belief: float = 0.45  # the most that the belief gives a sign which would not yet be reported
    belief_scale: float = 0.15  # acoustic scale of the forward filter; at 1 it jumps between 0 and 1
    wait_at_rest: int = 3  # steps from a sign's end to its report, with the hands down
    wait_raised: int = 20  # the same with a hand still raised
    grammar_wait: int = 22  # steps of rest; long, because later signs can change a grammar's earlier ones
    idle: int = 15  # steps of rest after which decoding stops until a hand is raised
    grammar_idle: int = 90  # the same with a grammar
    hold: int = 22  # steps after which a still pose is reported, without waiting for its end
    still_speed: float = 0.03  # face widths a step
    max_lag: int = 300  # steps that Viterbi may leave unsettled
    min_steps: int = 3  # with a raised hand, for a segment to be rescored
    out_of_grammar: float = 0.05  # how likely a sign is that the grammar forbids, against one that it allows


DEFAULT_TRAINING, DEFAULT_DECODING = TrainingConfig(), DecoderConfig()


def check_settings(hand: Hand, sensitivity: float = 0.5) -> None:
    """Raise an `ArgumentError` unless both settings are valid."""
    if hand not in get_args(Hand):
        raise ArgumentError(f"hand must be 'auto', 'right' or 'left', not {hand!r}")
    if not isinstance(sensitivity, Real) or not 0 <= float(sensitivity) <= 1:
        raise ArgumentError(f"sensitivity must be from 0 to 1, not {sensitivity!r}")
