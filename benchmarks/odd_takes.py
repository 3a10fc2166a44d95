"""How often `teach` notices a take of the wrong sign, and how often it questions a good one.

python benchmarks/odd_takes.py

Each `webcam` project's takes of a sign are dealt into lessons. Each lesson is judged as it is, and again with
its last take swapped for one of that learner's other signs. The bar is chosen on the even folds.
"""

from collections import defaultdict

import numpy as np
from corpora import load_corpus

from signtrellis.app.teaching.config import TAKE_CONFIG
from signtrellis.app.teaching.odd_takes import agreement, exemplar

BARS = sorted({0.4, 0.5, 0.6, 0.7, TAKE_CONFIG.agreement})


def lessons(projects: list[list[np.ndarray]], takes: int) -> tuple[np.ndarray, np.ndarray]:
    """The (lessons, takes) agreements of good lessons, and of those whose last take is wrong."""
    random, good, spoiled = np.random.default_rng(0), [], []
    for signs in projects:
        for sign, own in enumerate(signs):
            others = np.concatenate(signs[:sign] + signs[sign + 1 :])
            for first in range(0, len(own) - takes + 1, takes):
                lesson = own[first : first + takes]
                good.append(agreement(lesson))
                spoiled.append(agreement(np.array([*lesson[:-1], random.choice(others)])))
    return np.array(good), np.array(spoiled)


def main() -> None:
    projects = []
    for training, test in load_corpus("webcam").folds(3):
        signs = defaultdict(list)
        for example in training + test:
            if (views := exemplar(example.recording)).any():  # `teach` refuses a take with no raised hand.
                signs[example.signs].append(views)
        projects.append([np.array(takes) for takes in signs.values()])
    for takes in (3, 6):
        for name, chosen in (("even", projects[::2]), ("odd", projects[1::2])):
            good, spoiled = lessons(chosen, takes)
            print(f"{name} folds, {len(good)} lessons of {takes} takes")
            for bar in BARS:
                print(
                    f"  {bar:.2f}: {(spoiled[:, -1] < bar).mean():.1%} of wrong takes noticed; "
                    f"{(good < bar).mean():.1%} of good takes questioned, "
                    f"in {(good < bar).any(axis=1).mean():.1%} of good lessons"
                    + ("  (default)" if bar == TAKE_CONFIG.agreement else "")
                )


if __name__ == "__main__":
    main()
