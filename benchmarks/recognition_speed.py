"""The recogniser's own speed, beside its peers in one run.

python benchmarks/recognition_speed.py [frame] [training] [growth] [relearning] [memory] [compiling]

`training` needs the `benchmarks` extra.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from corpora import corpora_folder, first_signs, load_corpus

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.decoder import Decoder
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.pretrained import MODELS
from signtrellis.app.recognition.training import train_model
from signtrellis.app.teaching.folder import TakeFolder
from signtrellis.features.recording import Recording

DEMO = [Recording.load(path) for path in sorted((MODELS.parent / "data" / "demo").glob("*.npz"))]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def push_all(decoder: Decoder, rounds: int, begin: float = 0.0) -> float:
    """Push the demo recordings, with the belief read at every frame. Returns the stream's time."""
    for recording in DEMO * rounds:
        for landmarks in recording:
            decoder.push(landmarks._replace(time=begin + landmarks.time))
            _ = decoder.belief
        begin += recording.time[-1] + 1 / 15
    return begin


def frame() -> None:
    from stock_loop import corpus_videos, stock_loop

    frames, videos = [], sorted(corpus_videos().glob("asl-words/*.mkv"))[:5]
    stock = (
        1000 * seconds(lambda: frames.extend(len(stock_loop(video).time) for video in videos)) / sum(frames)
    )
    for name in ("asl", "asl300", "asl2000"):
        decoder = Decoder(load_model(name))
        begin = push_all(decoder, 1)
        ours = 1000 * seconds(lambda: push_all(decoder, 3, begin)) / (3 * sum(map(len, DEMO)))  # noqa: B023
        print(
            f"one frame, {name}: {ours:.2f} ms, {ours / stock:.1%} of a stock tracker frame ({stock:.1f} ms)"
        )


def training() -> None:
    examples = load_corpus("include50").examples
    with tempfile.TemporaryDirectory() as folder:
        for number, example in enumerate(examples):
            example.recording.save(Path(folder, example.signs[0], f"{number}.npz"))
        command = [sys.executable, "-m", "signtrellis.app", "train", folder, "-o", f"{folder}/timed.model"]
        ours = min(
            seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(2)
        )
    import peers
    import torch  # noqa: F401  Imported before the clock starts, in the peer's favour.

    theirs = seconds(lambda: peers.cnn(examples))
    print(f"train on include50, whole process: {ours:.1f} s; the CNN: {theirs:.1f} s; {theirs / ours:.1f}x")


def growth() -> None:
    words = load_corpus("wlasl2000").examples
    names = sorted({example.signs for example in words})
    train_model(words[:30])
    for size in (5, 100, len(names)):
        chosen = set(names[:size])
        examples, start = [it for it in words if it.signs in chosen], time.perf_counter()
        model = train_model(examples).model
        trained = time.perf_counter() - start
        clip = np.median([seconds(lambda: classify_recording(model, it)) for it in DEMO])  # noqa: B023
        print(
            f"{size} signs, {len(examples)} clips: train {trained:.2f} s, classify one {1000 * clip:.1f} ms"
        )


def relearning() -> None:
    """What `teach` does after each take: learn the folder's takes again and save the model."""
    for base in (None, "asl"):
        with tempfile.TemporaryDirectory() as path:
            folder = TakeFolder(Path(path))
            if base:
                folder.start_from(MODELS / f"{base}.model")
            for example in first_signs(load_corpus("webcam").examples, 10, takes=3):
                folder.add(example.signs[0], example.recording)
            print(f"relearning 30 takes, base {base}: {min(seconds(folder.retrain) for _ in range(3)):.2f} s")


def compiling() -> None:
    """What a command's first run takes beyond its second, with the landmarks already cached."""
    words = corpora_folder() / "videos" / "asl-words"

    def processor_seconds(*arguments: object, **variables: str) -> float:
        command, before = [sys.executable, "-m", "signtrellis", *map(str, arguments)], os.times()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    processor_seconds("classify", words)
    for name in ("classify", "transcribe"):
        with tempfile.TemporaryDirectory() as empty:
            first, second = (processor_seconds(name, words, NUMBA_CACHE_DIR=empty) for _ in range(2))
        print(f"{name}: {first - second:.1f} s of compiling; the second run takes {second:.1f} s")


def memory() -> None:
    decoder, now, sizes = Decoder(load_model("asl")), 0.0, []
    for minutes in (5, 60):
        while now < 60 * minutes:
            now = push_all(decoder, 1, now)
        sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.0f} MB after {minutes} minutes")
    print("decoding a stream of landmarks:", ", ".join(sizes))


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (memory, frame, compiling, growth, relearning, training)}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
