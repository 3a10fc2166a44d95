"""Which clips each shipped file may learn from. No clip that a benchmark tests is among them."""

from collections.abc import Iterable

import numpy as np

from benchmarks.corpora import load_corpus
from signtrellis.app.types import Example

CREDITS = {
    "include50": "INCLUDE, by Sridhar, Ganesan, Kumar and Khapra (2020), reported as CC BY 4.0.",
    "dgs30": "German Sign Language recordings by Marius Martin and Michael Darmstadt, Apache-2.0.",
    "wlasl": "WLASL, by Li et al. (2020), C-UDA, whose authors forbid commercial use of the data.",
    "greetings": "Google's asl-signs (PopSign), reported as CC BY 4.0.",
    "alphabet-stills": "ASL letters from borisgraudt/asl-ai, CC0.",
}
FREE_CORPORA = ("include50", "dgs30")
"""Their terms allow commercial use."""
CALIBRATION_SIGNS, CALIBRATION_CLIPS = 90, 6

Signs = dict[str, list[Example]]


def by_sign(examples: Iterable[Example]) -> Signs:
    signs: Signs = {}
    for example in examples:
        signs.setdefault(example.signs[0], []).append(example)
    return dict(sorted(signs.items()))


def wlasl_signs() -> tuple[Signs, Signs]:
    """The signs that train the encoder, and those that calibrate it. Neither has a sign of wlasl100."""
    tested = by_sign(load_corpus("wlasl100").examples)
    signs = by_sign(it for it in load_corpus("wlasl2000").examples if it.signs[0] not in tested)
    ample = [sign for sign, examples in signs.items() if len(examples) >= CALIBRATION_CLIPS]
    held_out = {
        sign: signs.pop(sign) for sign in ample[:: len(ample) // CALIBRATION_SIGNS][:CALIBRATION_SIGNS]
    }
    return signs, held_out


def never_tested(name: str) -> list[Example]:
    """The clips of a corpus that none of its folds tests."""
    corpus = load_corpus(name)
    return corpus.where(~np.any(corpus.test, axis=0))
