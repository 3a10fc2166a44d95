"""Changing a clip's landmarks: as another person and camera would, or so much that it is another sign.

Hands are (frames, 2, 21, 3) arrays in face widths from the nose, with the right hand leading.
"""

import numpy as np
from numba import njit
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from signtrellis.app.recognition.handedness import hand_dominance
from signtrellis.app.recognition.observations import observe
from signtrellis.features.normalise import RATE
from signtrellis.features.recording import Recording

KNUCKLE = 9  # of the middle finger: where a hand is, and what it turns about
FEWEST_STEPS, MOST_STEPS = 6, 36
FACE = np.array([0.0, -0.2, 0.16])  # of `as_recording`, in image heights
_RAISED, _SIGNING = 4.6, 2.5  # face widths below the nose
_SAME_POSE = 0.95  # the cosine between two hands' points
_OTHER_FINGER = 0.45  # palm lengths between the fingertips of two handshapes


def signer_centred(recording: Recording) -> np.ndarray:
    """A clip's hands, from the first frame in which one is raised to the last. Unknown depth is zero."""
    if hand_dominance(observe(recording)) < -0.1:
        recording = recording.mirrored()
    hands = recording.hands.astype(float)
    hands[..., 2] = np.nan_to_num(hands[..., 2])
    length, width = (
        np.linalg.norm(hands[:, :, a, :2] - hands[:, :, b, :2], axis=2) for a, b in ((0, 9), (5, 17))
    )
    sizes = np.maximum(length, 1.45 * width)
    hands[~(sizes > 1e-3)] = np.nan
    face = (
        recording.face[0] if np.isfinite(recording.face[0]).all() else [*FACE[:2], 1.45 * np.nanmean(sizes)]
    )
    hands = (hands - [face[0], face[1], 0]) / face[2]
    raised = np.flatnonzero((hands[:, :, KNUCKLE, 1] < _RAISED).any(axis=1))
    return hands[raised[0] : raised[-1] + 1] if len(raised) else hands[:0]


def as_recording(hands: np.ndarray, *, with_face: bool = True) -> Recording:
    """Hands at 15 frames a second as a recording."""
    face = np.tile(FACE if with_face else np.full(3, np.nan), (len(hands), 1))
    return Recording(np.arange(len(hands)) / RATE, hands * FACE[2] + [*FACE[:2], 0], face)


@njit(cache=True)
def another_signer(
    hands: np.ndarray, fps: float, idle: np.ndarray, strength: float, random: Generator
) -> np.ndarray:
    """The same sign at 15 frames a second. `idle` is a (21, 3) hand that may be seen doing nothing."""
    hands = _retimed(hands, fps / RATE, random)
    if (hands[:, 1, KNUCKLE, 1] < _SIGNING).mean() < 0.25:
        chance = random.random()
        if chance < 0.3:
            add_idle_hand(hands, idle, random)
        elif chance < 0.6:
            hands[:, 1] = np.nan
    reshape(hands, strength, random)
    tracked = _badly_tracked(hands.copy(), random)
    return tracked if (tracked[:, :, KNUCKLE, 1] < _RAISED).sum() >= 4 else hands


@njit(cache=True)
def _retimed(hands: np.ndarray, frames_a_step: float, random: Generator) -> np.ndarray:
    """With its ends cut, at another pace that also wanders."""
    last = len(hands) - 1
    now = last * random.random() * (0.4 if random.random() < 0.2 else 0.15)
    end = last * (1 - random.random() * (0.4 if random.random() < 0.2 else 0.2))
    pace = frames_a_step * np.exp(random.normal(0.15, 0.25))
    pace, wander = min(max(pace, (end - now) / MOST_STEPS), (end - now) / FEWEST_STEPS), random.normal(0, 0.3)
    steps, count = np.empty((MOST_STEPS, 2, 21, 3)), 0
    while now < end and count < MOST_STEPS:
        for side in range(2):
            before, after = hands[int(now), side], hands[int(now) + 1, side]
            same_hand = np.abs(after[KNUCKLE] - before[KNUCKLE]).sum() < 1
            steps[count, side] = before + now % 1 * (after - before) if same_hand else before
        wander = 0.8 * wander + random.normal(0, 0.2)
        now, count = now + pace * np.exp(wander), count + 1
    return steps[:count]


@njit(cache=True)
def add_idle_hand(hands: np.ndarray, idle: np.ndarray, random: Generator) -> None:
    """Make the left hand an idle one, under the chin or held low, in place."""
    if random.random() < 0.25:
        place = np.array([random.normal(0.3, 0.5), random.normal(1.0, 0.3), 0.0])
    else:
        place = np.array([random.normal(1.2, 0.7), random.normal(2.6, 0.7), 0.0])
    shape = (idle - idle[KNUCKLE]) * np.array([-1.0, 1.0, 1.0])
    for step in range(0 if random.random() < 0.8 else int(len(hands) * random.random()), len(hands)):
        place += random.normal(0, 0.015, 3)
        hands[step, 1] = shape + place


@njit(cache=True)
def rotation(pitch: float, yaw: float, roll: float) -> np.ndarray:
    """The (3, 3) matrix that turns row vectors by these angles, in radians."""
    matrix = np.eye(3)
    for one, other, angle in ((1, 2, pitch), (2, 0, yaw), (0, 1, roll)):
        turn = np.eye(3)
        turn[one, one] = turn[other, other] = np.cos(angle)
        turn[one, other], turn[other, one] = np.sin(angle), -np.sin(angle)
        matrix = matrix @ turn
    return matrix


@njit(cache=True)
def reshape(hands: np.ndarray, strength: float, random: Generator) -> None:
    """Change the camera, the reach and the hands' build, in place."""

    def about(deviation: float) -> float:
        return random.normal(0, deviation * strength)

    pitch, yaw = about(0.22), about(0.28)
    size, amplitude, reach = np.exp(about(0.13)), np.exp(about(0.2)), np.exp(about(0.1))
    offset = np.array([about(0.2) + yaw / 2, about(0.2) - pitch / 2, 0.0])
    if random.random() < 0.08:  # a close-up, or a face that was misplaced
        offset += random.normal(0, 0.8, 3)
    camera = rotation(0.0, 0.0, about(0.1)) * np.array([np.exp(about(0.09)), 1.0, 1.0])
    centre = np.array([np.nanmean(hands[:, 0, KNUCKLE, 0]), np.nanmean(hands[:, 0, KNUCKLE, 1]), 0.0])
    centre, jitter = np.nan_to_num(centre), 0.04 * np.exp(random.normal(-0.3, 0.6))
    for side in range(2):
        turn = size * rotation(about(0.17), about(0.2), about(0.15)) @ rotation(pitch, yaw, 0.0) @ camera
        fingers = np.exp(random.normal(0, 0.06 * strength, 5) + about(0.05))
        bends = random.normal(0, 0.012 * strength, (21, 3))
        for point in range(2, 21):
            bends[point] += bends[point - 1] * (point % 4 != 1)
        sway = offset + random.normal(0, 0.07 * strength, 3)
        for step in range(len(hands)):
            hand = hands[step, side]
            if np.isnan(hand[0, 0]):
                continue
            shape = hand - hand[KNUCKLE] + bends
            for point in range(1, 21):
                finger = (point - 1) // 4
                for axis in range(3):
                    shape[point, axis] += (fingers[finger] - 1) * (
                        hand[point, axis] - hand[1 + 4 * finger, axis]
                    )
            sway += random.normal(0, 0.012, 3)
            place = ((centre + amplitude * (hand[KNUCKLE] - centre)) * reach + sway) @ camera
            hand[:] = place + shape @ turn + jitter * (random.random((21, 3)) - 0.5)


@njit(cache=True)
def _badly_tracked(hands: np.ndarray, random: Generator) -> np.ndarray:
    """With hands lost below the picture, where they touch and at random, and with their sides confused."""
    places, count = hands[:, :, KNUCKLE].copy(), len(hands)
    lowest = (
        max(np.nanmean(places[:, 0, 1]) + 0.6, random.uniform(1.8, 3.3)) if random.random() < 0.4 else np.inf
    )
    hidden, hiding = int(random.random() < 0.75), random.random() if random.random() < 0.2 else 0.0
    for step in range(count):
        for side in range(2):
            if places[step, side, 1] > lowest:
                hands[step, side] = np.nan
        touching = ((places[step, 0, :2] - places[step, 1, :2]) ** 2).sum() < 0.8
        if touching and random.random() < hiding:
            hands[step, hidden] = np.nan
    for side in range(2):
        while random.random() < 0.25:
            first = int(count * random.random())
            hands[first : first + 1 + int(6 * random.random() * random.random()), side] = np.nan
    if random.random() < 0.1:
        first = int(count * random.random())
        swapped = hands[first : first + 1 + int(4 * random.random())]
        swapped[:] = swapped[:, ::-1].copy()
    return hands


def another_sign(clips: list[np.ndarray], donors: list[np.ndarray], random: Generator) -> list[np.ndarray]:
    """Clips of one sign as clips of a made-up one that differs in one part. `donors` are of a third sign."""
    part = random.choice(["order", "handshape", "orientation", "path"], p=[0.3, 0.35, 0.17, 0.18])
    angle, shift = random.choice([-1, 1]) * random.uniform(1, 2.2), np.r_[random.normal(0, 0.6, 2), 0]
    turn = (
        rotation(0.0, angle, 0.0)
        if part == "orientation" and random.random() < 0.4
        else rotation(0.0, 0.0, angle)
    )
    changed = []
    for hands, donor in zip(clips, donors, strict=True):
        places = hands[:, :, KNUCKLE, None]
        shapes = hands - places
        if part == "order":
            places, shapes = places[::-1], shapes[::-1]
        elif part == "handshape":
            other = _with_right_hand(donor)[:, 0]
            shapes[:, 0] = (other - other[:, KNUCKLE, None])[
                np.linspace(0, len(other) - 1, len(hands)).astype(int)
            ]
        elif part == "orientation":
            shapes = shapes @ turn
        else:
            stroke = slice(len(hands) // 6, len(hands) - len(hands) // 6)
            centres = np.ma.masked_invalid(places[stroke]).mean(axis=0).filled(0)
            places, shapes = centres + shift + (places[stroke] - centres) @ turn, shapes[stroke]
        changed.append(np.ascontiguousarray(places + shapes))
    return changed


def held_poses(clips: list[np.ndarray], random: Generator) -> list[np.ndarray]:
    """Two (21, 3) right hands: a moment of the first clip, and the second's nearest if it is near."""
    first, second = (_with_right_hand(hands)[:, 0] for hands in clips)
    pose, others = first[int(len(first) * random.uniform(0.25, 0.75))], second[len(second) // 5 :]
    one, other = (it[..., :2] - it[..., KNUCKLE, None, :2] for it in (pose, others))
    cosines = (one * other).sum(axis=(1, 2)) / np.linalg.norm(one) / np.linalg.norm(other, axis=(1, 2))
    return [pose, others[np.nanargmax(cosines)] if (cosines > _SAME_POSE).any() else pose]


def with_finger_of(pose: np.ndarray, donor: np.ndarray, finger: int) -> np.ndarray:
    """A (21, 3) hand with one finger bent as the donor's is."""

    def palm_axes(hand: np.ndarray) -> np.ndarray:
        along = hand[KNUCKLE] - hand[0]
        normal = np.cross(along, hand[5] - hand[17])
        axes = np.array([along, normal, np.cross(along, normal)])
        return axes * np.linalg.norm(along) / (np.linalg.norm(axes, axis=1, keepdims=True) + 1e-9)

    root, changed = 1 + 4 * finger, pose.copy()
    joints = (donor[root + 1 : root + 4] - donor[root]) @ np.linalg.pinv(palm_axes(donor))
    changed[root + 1 : root + 4] = pose[root] + joints @ palm_axes(pose)
    return changed


def rival_poses(poses: list[np.ndarray], donors: list[np.ndarray], random: Generator) -> list[np.ndarray]:
    """The poses with one finger clearly changed, as in two letters or digits. Failing that, the donors."""
    size = np.linalg.norm(poses[0][KNUCKLE] - poses[0][0])
    for finger in random.permutation(5):
        changed = [with_finger_of(pose, donor, finger) for pose, donor in zip(poses, donors, strict=True)]
        if np.linalg.norm((changed[0] - poses[0])[4 + 4 * finger, :2]) > _OTHER_FINGER * size:
            return changed
    return donors


def holding(pose: np.ndarray, random: Generator) -> np.ndarray:
    """A clip of a (21, 3) right hand that stays where it is, which may be some way from where it was."""
    hands = np.full((16, 2, 21, 3), np.nan)
    hands[:, 0] = pose + np.array([random.normal(-0.3, 0.6), random.normal(-0.2, 0.5), 0])
    return hands


def _with_right_hand(hands: np.ndarray) -> np.ndarray:
    shown = hands[np.isfinite(hands[:, 0, 0, 0])]
    return shown if len(shown) else hands


def fidgeting(clips: list[np.ndarray], seconds: float, random: Generator) -> np.ndarray:
    """Hands at 15 frames a second that drift among the relaxed poses with which clips begin and end."""
    pace, reach = random.uniform(0.3, 1.5), random.uniform(0.1, 0.8)
    times = np.cumsum([0, *(pace * random.uniform(0.3, 1.7, int(4 * seconds / pace) + 2))])
    hands = np.full((int(seconds * RATE), 2, 21, 3), np.nan)
    for side in range(random.integers(1, 3)):
        clip, poses = clips[random.integers(len(clips))], []
        centre = np.array([random.normal(-0.9, 0.5), random.uniform(0.5, 3.2), 0])
        for _ in times:
            clip = clips[random.integers(len(clips))] if random.random() < 0.3 else clip
            shown = _with_right_hand(clip)[:, 0]
            pose = shown[int(random.choice([-1, 1]) * random.uniform(0, 0.2) * len(shown))]
            poses.append(pose - pose[KNUCKLE] + centre + random.normal(0, reach, 3))
        moving = PchipInterpolator(times, np.nan_to_num(poses))(np.arange(len(hands)) / RATE)
        hands[:, side] = moving * [-1 if side else 1, 1, 1]
    return hands + random.normal(0, 0.007, hands.shape)
