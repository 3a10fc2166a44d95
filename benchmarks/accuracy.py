"""Top-1 accuracy on the stored folds, from one example of each sign to all.

python benchmarks/accuracy.py                  signtrellis
python benchmarks/accuracy.py --peers          the four peers (needs the `benchmarks` extra)
python benchmarks/accuracy.py --ablations      signtrellis with each of its parts left out
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import peers
from corpora import ISOLATED, best_candidate, load_corpus

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.config import DEFAULT_TRAINING, TrainingConfig
from signtrellis.app.recognition.observations import any_raised, observe
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example

SHOTS = {"all": None, "3": 3, "1": 1}
PEERS = {"DTW": peers.dtw, "extra trees": peers.extra_trees, "CNN": peers.cnn, "hmmlearn": peers.hmmlearn}
Trainer = Callable[[Sequence[Example]], peers.Classifier]


def changed(**settings: Any) -> TrainingConfig:
    return replace(DEFAULT_TRAINING, model=replace(DEFAULT_TRAINING.model, **settings))


ABLATIONS = {
    "the encoder": {"encoder": False},
    "the prior": {"prior": None},
    "rescoring features": {"config": changed(segment_features=False)},
    "between-take covariance": {"config": changed(between_sequence_weight=0.0)},
    "heavy tails": {"config": changed(heavy_tails=False)},
    "swapped hands": {"config": changed(swap_cost=1e4)},
}


def signtrellis(examples: Sequence[Example], **options: Any) -> peers.Classifier:
    model = train_model(examples, **options).model
    return lambda recordings: [best_candidate(classify_recording(model, it)).sign for it in recordings]


def top_1(corpus: str, shots: int | None, train: Trainer) -> float:
    """A clip with no raised hand is an error, whatever a classifier guesses."""
    hits = []
    for training, test in load_corpus(corpus).folds(shots):
        named = train(training)([example.recording for example in test])
        pairs = zip(named, test, strict=True)
        hits += [sign == it.signs[0] and any_raised(observe(it.recording)).any() for sign, it in pairs]
    return 100 * float(np.mean(hits))


def report(name: str, train: Trainer, shots: Sequence[str]) -> None:
    # The last two corpora have about three examples of a sign in all.
    corpora = {k: ISOLATED[:4] if k == "all" else ISOLATED for k in shots}
    cells = [" / ".join(f"{top_1(it, SHOTS[k], train):.1f}" for it in corpora[k]) for k in shots]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shots", nargs="+", choices=SHOTS, default=list(SHOTS))
    parser.add_argument("--peers", nargs="*", choices=PEERS)
    parser.add_argument("--ablations", action="store_true")
    options = parser.parse_args()
    print(f"Top-1 %, {' / '.join(ISOLATED)}\n\n| examples a sign | {' | '.join(options.shots)} |")
    print("|---" * (len(options.shots) + 1) + "|")
    if options.peers is None and not options.ablations:
        report("signtrellis", signtrellis, options.shots)
    for name in () if options.peers is None else options.peers or PEERS:
        for inputs, reader in (("hand features", peers.Features), ("embedding", peers.Embeddings)):
            report(f"{name}, {inputs}", partial(PEERS[name], reader=reader), options.shots)
    for name, settings in ABLATIONS.items() if options.ablations else ():
        report(f"without {name}", partial(signtrellis, **settings), options.shots)


if __name__ == "__main__":
    main()
