"""Train on, and align, one long recording that has one transcript.

python benchmarks/long_transcripts.py [--minutes 60] [--corpora include50 lsa25 wlasl300]

The recording is the first fold's training clips, shuffled and joined. Each job runs in a new process, and
its CPU time and peak memory cover the whole command. Training is scored by top-1 on the fold's test clips,
and alignment by the share of signs whose middle falls inside their own clip.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from corpora import best_candidate, load_corpus
from streams import joined

import signtrellis
from signtrellis.app.recognition.training import train_model


def run(*arguments: str | Path) -> tuple[str, str]:
    """What the command prints, and its CPU time and peak memory as table cells."""
    command = [sys.executable, "-m", "signtrellis", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return output, f"{usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f}"


def measure(name: str, minutes: float, folder: Path) -> None:
    corpus = load_corpus(name)
    training, test = next(corpus.folds())
    base = train_model(next(corpus.folds(shots=1))[0]).model
    base.save(folder / "base.model")
    random, clips, seconds = np.random.default_rng(0), [], 0.0
    known = [it for it in training if it.signs[0] in base.signs]
    while seconds < 60 * minutes:
        clips.append(known[random.integers(len(known))])
        seconds += clips[-1].recording.time[-1]
    (recording, bounds), signs = joined(clips), [clip.signs[0] for clip in clips]
    recording.save(folder / "talk.npz")
    transcript = " ".join(f'"{sign}"' for sign in signs)
    with (folder / "talk.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["path", "transcript"], ["talk.npz", transcript]])

    def report(job: str, cost: str, accuracy: float) -> None:
        print(f"| {name} | {len(signs):,} | {job} | {cost} | {accuracy:.1%} |", flush=True)

    for job, options in {"train": [], "train --from": ["--from", folder / "base.model"]}.items():
        _, cost = run("train", folder / "talk.csv", "-o", folder / "talk.model", *options)
        model = signtrellis.load(folder / "talk.model")
        results = [best_candidate(signtrellis.classify(it.recording, model=model)).sign for it in test]
        report(job, cost, np.mean(np.equal(results, [it.signs[0] for it in test])))
    options = "--model", folder / "base.model", "--align", transcript, "--json"
    output, cost = run("transcribe", folder / "talk.npz", *options)
    middles = np.array([(it["start"] + it["end"]) / 2 for it in map(json.loads, output.splitlines())])
    report("transcribe --align", cost, np.mean((bounds[:-1] <= middles) & (middles <= bounds[1:])))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--corpora", nargs="+", default=["include50", "lsa25", "wlasl300"])
    chosen = parser.parse_args()
    print("| corpus | signs | job | CPU, s | memory, MB | accuracy |\n|---|---|---|---|---|---|")
    for corpus_name in chosen.corpora:
        with TemporaryDirectory() as temporary:
            measure(corpus_name, chosen.minutes, Path(temporary))
