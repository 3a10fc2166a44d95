"""Clips for the `alphabet` starter. Most of its data are stills, which have to be made into clips."""

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from benchmarks.corpora import load_corpus
from pretraining.augmentation import KNUCKLE, as_recording, reshape, signer_centred
from pretraining.data import by_sign
from signtrellis.app.types import Example

STILLS, COPIES = 16, 4  # clips made from a letter's stills, and from each filmed clip
STRENGTH = 0.5
SIDEWAYS = "gh"  # Learners who copy a chart often point these outwards.
# The way of a right hand that draws a Z, as the camera sees it, in face widths.
Z_STROKE = [(0.4, -0.3, 0), (-0.4, -0.3, 0), (0.4, 0.4, 0), (-0.4, 0.4, 0)]


def held(letter: str, still: np.ndarray, random: Generator) -> np.ndarray:
    """A clip of a (21, 3) right hand that stays where it is, or draws a Z."""
    stroke = np.array(Z_STROKE) if letter == "Z" else np.zeros((2, 3))
    steps = random.integers(12, 20)
    way = PchipInterpolator(np.linspace(0, 1, len(stroke)), stroke)(np.linspace(0, 1, steps))
    hands = np.full((steps, 2, 21, 3), np.nan)
    hands[:, 0] = still - still[KNUCKLE] + way[:, None]
    return hands


def letter_clips(random: Generator) -> list[Example]:
    """The stills and WLASL's clips of single letters, as made-up signers would show them."""
    clips = []
    for name, stills in by_sign(load_corpus("alphabet-stills").examples).items():
        # J turns as it moves, which one still can't show.
        for index in np.linspace(0, len(stills) - 1, 0 if name == "j" else STILLS).astype(int):
            clips.append((name, held(name.upper(), signer_centred(stills[index].recording)[0, 0], random)))
    for example in load_corpus("wlasl2000").examples:
        if len(name := example.signs[0]) == 1:
            hands = signer_centred(example.recording)
            # Without the way up and down, which a letter inside a word does not have.
            steps = np.linspace(0.2, 0.8, max(len(hands) // 3, 6)) * len(hands)
            clips += [(name, hands[steps.astype(int)]) for _ in range(COPIES)]
    for number, (name, hands) in enumerate(clips):
        hands[:, 1] = np.nan
        if name in SIDEWAYS and number % 3 == 0:
            hands[..., 0] *= -1
        # A letter is the same wherever it is held.
        hands += (random.normal(-0.8, 1.5), random.normal(0.8, 0.8), 0) - np.nanmean(hands[:, 0, KNUCKLE], 0)
        reshape(hands, STRENGTH, random)
    return [Example(as_recording(hands), (name.upper(),)) for name, hands in clips]
