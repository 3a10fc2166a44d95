"""Top-1 accuracy on the stored folds, from one example of each sign to all.

python benchmarks/accuracy.py                  signtrellis
python benchmarks/accuracy.py --peers          and the four peers (needs the `benchmarks` extra)
python benchmarks/accuracy.py --ablations      and signtrellis with each of its parts left out
"""

import argparse
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np
import peers
from corpora import ISOLATED, best_candidate, fair_prior, load_corpus

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.model import TrainingPrior
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.hmm.emissions.tied import _log_density_table

SHOTS = {"all": None, "3": 3, "1": 1}
PEERS = {"hmmlearn": peers.hmmlearn, "DTW": peers.dtw, "extra trees": peers.extra_trees, "CNN": peers.cnn}
_RECOGNITION = "signtrellis.app.recognition"
# What each part is replaced with to leave it out.
ABLATIONS = {
    "the second look": {
        f"{_RECOGNITION}.evidence._timing": lambda *_: 0,
        f"{_RECOGNITION}.evidence._residuals": lambda *_: 0,
    },
    "drift": {"signtrellis.hmm.emissions.lda.DRIFT_WEIGHT": 0.0},
    "heavy tails": {
        "signtrellis.hmm.emissions.tied._log_density_table": lambda size, _: _log_density_table(size, False)
    },
    "swapped readings": {f"{_RECOGNITION}.observations.LAYOUT.log_weights": np.array([0, -1e4])},
}
Trainer = Callable[[Sequence[Example]], peers.Classifier]


def signtrellis(examples: Sequence[Example], prior: TrainingPrior | None) -> peers.Classifier:
    model = train_model(examples, prior=prior).model
    return lambda recordings: [best_candidate(classify_recording(model, it)).sign for it in recordings]


def top_1(corpus: str, shots: int | None, train: Trainer) -> float:
    hits = []
    for training, test in load_corpus(corpus).folds(shots):
        named = train(training)([example.recording for example in test])
        hits += [sign == example.signs[0] for sign, example in zip(named, test, strict=True)]
    return 100 * float(np.mean(hits))


def report(name: str, trainer_for: Callable[[str], Trainer], shots: Sequence[str]) -> None:
    cells = [" / ".join(f"{top_1(it, SHOTS[k], trainer_for(it)):.1f}" for it in ISOLATED) for k in shots]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shots", nargs="+", choices=SHOTS, default=list(SHOTS))
    parser.add_argument("--peers", nargs="*", choices=PEERS)
    parser.add_argument("--ablations", action="store_true")
    options = parser.parse_args()
    print(f"Top-1 %, {' / '.join(ISOLATED)}\n\n| examples a sign | {' | '.join(options.shots)} |")
    print("|---" * (len(options.shots) + 1) + "|")
    report("signtrellis", lambda corpus: partial(signtrellis, prior=fair_prior(corpus)), options.shots)
    for name in () if options.peers is None else options.peers or PEERS:
        report(name, lambda _, name=name: PEERS[name], options.shots)
    if options.ablations:
        ablate(options.shots)


def ablate(shots: Sequence[str]) -> None:
    report("without the prior", lambda _: partial(signtrellis, prior=None), shots)
    for name, replacements in ABLATIONS.items():
        with ExitStack() as stack:
            for target, replacement in replacements.items():
                owner, attribute = target.rsplit(".", 1)
                stack.enter_context(patch.dict(vars(resolve_name(owner)), {attribute: replacement}))
            report(f"without {name}", lambda corpus: partial(signtrellis, prior=fair_prior(corpus)), shots)


if __name__ == "__main__":
    main()
