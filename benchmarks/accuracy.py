"""Top-1 accuracy on the stored folds, from one example of each sign to all.

python benchmarks/accuracy.py                  signtrellis
python benchmarks/accuracy.py --peers          and the four peers (needs the `benchmarks` extra)
python benchmarks/accuracy.py --ablations      and signtrellis with each of its parts left out
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import peers
from corpora import ISOLATED, best_candidate, fair_prior, load_corpus

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.config import DEFAULT_TRAINING, ModelConfig, TrainingConfig
from signtrellis.app.recognition.model import TrainingPrior
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example

SHOTS = {"all": None, "3": 3, "1": 1}
PEERS = {"hmmlearn": peers.hmmlearn, "DTW": peers.dtw, "extra trees": peers.extra_trees, "CNN": peers.cnn}
ABLATIONS = {
    "rescoring features": ModelConfig(segment_features=False),
    "between-take covariance": ModelConfig(between_sequence_weight=0.0),
    "heavy tails": ModelConfig(heavy_tails=False),
    "swapped hands": ModelConfig(swap_cost=1e4),
}
Trainer = Callable[[Sequence[Example]], peers.Classifier]


def signtrellis(
    examples: Sequence[Example], prior: TrainingPrior | None, config: TrainingConfig = DEFAULT_TRAINING
) -> peers.Classifier:
    model = train_model(examples, prior=prior, config=config).model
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
    for name, settings in ABLATIONS.items():
        train = partial(signtrellis, config=TrainingConfig(model=settings))
        report(f"without {name}", lambda it, train=train: partial(train, prior=fair_prior(it)), shots)


if __name__ == "__main__":
    main()
