"""How often signs act, and how often talking does, at several bars for acting (`live --certainty`).

python benchmarks/acting.py [FOLD...]
"""

import sys

import numpy as np
from corpora import first_signs, load_corpus

from signtrellis.app.live.config import ACTION_CONFIG
from signtrellis.app.recognition.decoder import transcribe_recording
from signtrellis.app.recognition.training import train_model

BARS = sorted({0.5, 0.8, 0.9, 0.95, ACTION_CONFIG.certainty})


def main(chosen: list[int]) -> None:
    """Each webcam fold's first five signs, from three takes. Every clip is decoded as a stream, as live."""
    talking = [example.recording for example in load_corpus("talking").examples]
    hours = sum(it.time[-1] for it in talking) / 3600
    false, right, wrong = [], [], []
    for fold, (training, test) in enumerate(load_corpus("webcam").folds(3)):
        if chosen and fold not in chosen:
            continue
        model = train_model(first_signs(training, 5)).model
        false.append(np.array([it.confidence for one in talking for it in transcribe_recording(model, one)]))
        for example in (it for it in test if it.signs[0] in model.signs):
            found = transcribe_recording(model, example.recording)
            right.append(max((it.confidence for it in found if it.sign in example.signs), default=0))
            wrong.append(max((it.confidence for it in found if it.sign not in example.signs), default=0))
    print(f"{len(false)} vocabularies, {len(right)} signs; always armed, with no cooldown")
    for bar in BARS:
        rates = [(confidences >= bar).sum() / hours for confidences in false]
        print(
            f"{bar:.2f}: {np.mean(np.array(right) >= bar):.1%} of signs act, "
            f"{np.mean(np.array(wrong) >= bar):.1%} as another sign; {np.mean(rates):.1f} actions an hour on "
            f"talking, worst {max(rates):.1f}" + ("  (default)" if bar == ACTION_CONFIG.certainty else "")
        )


if __name__ == "__main__":
    main([int(fold) for fold in sys.argv[1:]])
