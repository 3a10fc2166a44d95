"""Does `practice` pass good attempts, and name the part that is wrong in bad ones?

    python -m benchmarks.practice [MODEL]

The attempts are ASL Citizen's clips of the model's signs: strangers at their own webcams. Nothing is learned
from them. They are cut and judged as `practice --source` does it.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from benchmarks.corpora import backwards, corpora_folder, load_corpus
from pretraining import spoiling
from pretraining.practice import is_directed, is_still
from signtrellis.app.extraction import load_recording
from signtrellis.app.practice.attempts import attempts_in
from signtrellis.app.practice.judge import Verdict, judge
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.model_file import load_model
from signtrellis.features.recording import Recording

OTHER_SIGNS = 6


def first_verdict(model: Model, sign: str, recording: Recording) -> Verdict:
    return judge(model, sign, (attempts_in(recording) or [recording])[0])


def spoiled(
    good: Recording, verdict: Verdict, donors: list[Recording], random: Generator
) -> Iterator[tuple[str, Recording | None, list[str]]]:
    """The part, the attempt with that part spoiled, and the table's rows in which it counts."""
    assert verdict.evidence
    for _ in range(2):
        yield "handshape", spoiling.other_handshape(good, donors, random), ["another sign's handshape"]
        known = ["moved, where the model knows the place"] * (verdict.evidence.comparison.offset is not None)
        yield "location", spoiling.moved(good, 2, random), ["moved by two face widths", *known]
    for axis, degrees in ("z", random.choice([-90, 90])), ("y", 180):
        yield "orientation", spoiling.turned(good, axis, degrees), ["turned"]
    moving = ["frozen, where the sign is not a held pose"] * (not is_still(verdict.evidence))
    yield "movement", spoiling.frozen(good, random), ["frozen", *moving]
    directed = ["reversed, where the sign has a direction"] * is_directed(verdict.evidence)
    yield "movement", backwards(good), ["reversed", *directed]
    for side in (0, 1) if spoiling.is_two_handed(good) else ():
        yield "hands", spoiling.one_handed(good, side), ["one of two hands removed"]


def main(name: str = "asl") -> None:
    model, random, rows = load_model(name), np.random.default_rng(0), defaultdict(list)
    spelling = {sign.replace(" ", ""): sign for sign in model.signs}
    clips = [
        (spelling[it.signs[0]], it.recording)
        for it in load_corpus("citizen").examples
        if it.signs[0] in spelling
    ]
    for sign, clip in clips:
        verdict = first_verdict(model, sign, clip)
        rows["the right sign passes"].append(verdict.passed)
        for other in random.choice([it for it in model.signs if it != sign], OTHER_SIGNS):
            rows["another sign passes"].append(first_verdict(model, other, clip).passed)
        for part, bad, names in (
            spoiled(clip, verdict, [it for _, it in clips], random) if verdict.passed else ()
        ):
            if bad:
                named = first_verdict(model, sign, bad).faults[:1] == (part,)
                for row in names:
                    rows[f"{row}: fails, and {part} is named first"].append(named)
    print("| | share | attempts |\n|---|--:|--:|")
    for row, hits in rows.items():
        print(f"| {row} | {np.mean(hits):.1%} | {len(hits)} |")
    sorry = load_recording(corpora_folder() / "videos" / "asl-words" / "sorry.mkv")
    print("\nsorry.mkv against please:", ", ".join(first_verdict(model, "please", sorry).faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
