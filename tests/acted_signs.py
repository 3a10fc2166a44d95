"""Landmarks of a made-up signer, for tests that need signs but no video."""

import numpy as np

from signtrellis.app.types import Example
from signtrellis.features.recording import Recording

RATE = 15
FACE = (0.0, -0.2, 0.16)
_LOW = np.array([-0.15, 0.36])
# Each digit's knuckle and direction, in palm lengths from the wrist, thumb first.
_KNUCKLES = np.array([(0.3, -0.25), (0.35, -0.95), (0.1, -1.0), (-0.13, -0.95), (-0.34, -0.85)])
_DIRECTIONS = np.array([(0.7, -0.7), (0.15, -1), (0, -1), (-0.12, -1), (-0.3, -0.95)])

# At each phase from 0 to 1: the wrist's place, the hand's tilt, and which digits are out.
SIGNS = {
    "hello": lambda phase: ((-0.16 - 0.16 * phase, -0.14), 0.3 - 0.8 * phase, (1, 1, 1, 1, 1)),
    "thanks": lambda phase: ((-0.04, 0.02 + 0.2 * phase), 0.9, (0, 1, 1, 1, 1)),
    "yes": lambda phase: ((-0.22, 0.12 + 0.05 * np.sin(4 * np.pi * phase)), 0.0, (0, 0, 0, 0, 0)),
    "left": lambda phase: ((-0.35 + 0.5 * phase, 0.1), 0.0, (1, 1, 1, 1, 1)),
    "right": lambda phase: ((0.15 - 0.5 * phase, 0.1), 0.0, (1, 1, 1, 1, 1)),
    "peace": lambda phase: ((-0.28, 0.0), 0.0, (0, 1, 1, 0, 0)),
}


def hand(wrist, tilt, digits, palm=0.11):
    points = [np.zeros(2)]
    for knuckle, direction, out in zip(_KNUCKLES, _DIRECTIONS, digits, strict=True):
        points += [
            knuckle + reach * direction for reach in ((0, 0.4, 0.65, 0.85) if out else (0, 0.2, -0.1, -0.3))
        ]
    turn = np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])
    return np.column_stack([np.array(points) @ turn * palm + wrist, np.zeros(21)])


def rest(seconds):
    return [None] * round(seconds * RATE)


def pose(sign, seconds, *, palm=0.11, shift=0.0):
    """The sign alone, with the hand already up and staying up."""
    poses = [SIGNS[sign](phase) for phase in np.linspace(0, 1, round(seconds * RATE))]
    return [hand(np.add(wrist, shift), tilt, digits, palm) for wrist, tilt, digits in poses]


def signed(sign, seconds=0.9, **options):
    """The hand rises from the bottom of the picture, signs, and goes down again."""
    core = pose(sign, seconds, **options)

    def towards_rest(points, share):
        return points + share * np.append(_LOW - points[0, :2], 0)

    shares = (0.3, 0.65, 1.0)
    return [
        *(towards_rest(core[0], share) for share in shares[::-1]),
        *core,
        *(towards_rest(core[-1], share) for share in shares),
    ]


def recording(*parts, seed=0):
    """Join lists of right hands, None where there is none, and add a tracker's jitter."""
    frames = [points for part in parts for points in part]
    hands = np.full((len(frames), 2, 21, 3), np.nan)
    for index, points in enumerate(frames):
        if points is not None:
            hands[index, 0] = points
    hands += np.random.default_rng(seed).normal(0, 0.0015, hands.shape)
    return Recording(np.arange(len(frames)) / RATE, hands, np.tile(FACE, (len(frames), 1)))


def story(*signs, seed=0, lead=0.5, gap=1.0):
    """Signs one after another, each a little different, with rest between."""
    random = np.random.default_rng(seed)
    parts = [rest(lead)]
    for sign in signs:
        parts += [signed(sign, random.uniform(0.8, 1.05), shift=random.normal(0, 0.008, 2)), rest(gap)]
    return recording(*parts, seed=seed)


def write_clips(folder, signs=("hello", "thanks", "yes"), takes=4):
    for number, sign in enumerate(signs):
        for take in range(takes):
            story(sign, seed=100 + 10 * number + take, lead=0.3, gap=0.3).save(folder / sign / f"{take}.npz")
    return folder


def examples(*signs, takes=3, seed=100):
    return [
        Example(story(sign, seed=seed + 10 * number + take), (sign,), name=f"{sign}/{take}")
        for number, sign in enumerate(signs)
        for take in range(takes)
    ]
