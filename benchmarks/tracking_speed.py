"""Time the real commands beside the stock loop: python benchmarks/tracking_speed.py [ROW...] 2>/dev/null

The rows are folder, long, signing, still, 4k, 1080p, clip, first and memory; `thousand` runs only by name.
Ours is the whole process, with an empty landmark cache. The stock loop's time covers decoding and tracking
alone, but for `clip`, where it too is a whole process. The long video repeats one minute of signing at
640x480 and 30 fps, so the stock loop is timed on that minute and its time multiplied; `--whole` runs it
on everything. For `live`, a run on one second of video is subtracted, which leaves the cost of each further
second. `memory` plays --memory-minutes of signing in a window, as fast as it can: give 60 for an hour, and
use `xvfb-run` without a screen. Hands picked up in time are counted by tracking_accuracy.py.
Needs the `test` extra, the corpora, and Linux or macOS.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import av
import click
import numpy as np
from stock_loop import corpus_videos, stock_loop

from signtrellis.features.io.opencv import cv2
from signtrellis.features.io.video import read_frames
from signtrellis.features.tracker.weights import load_weights, weights_folder

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from drawn_hand import write_video

FPS, SIZE = 30, (640, 480)
SENSOR_NOISE = 3
LIVE_SECONDS = 20
PHONE_CLIPS, PHONE_REPEATS = 4, 6  # Ten seconds, and a minute.
# Phones record at a fixed rate, in bits a second, with few B-frames.
PHONES = {"4k": ((3840, 2160), 40e6), "1080p": ((1920, 1080), 15e6)}
USUAL_ROWS = ("folder", "long", "signing", "still", "4k", "1080p", "clip", "first", "memory")
OTHER_ROWS = ("thousand",)


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float = 0.0


def row(work: str, stock: float, ours: float, unit: str, target: str = "") -> str:
    return f"| {work} | {stock:.3g} {unit} | {ours:.3g} {unit} | {stock / ours:.1f}x | {target} |"


@cache
def stock(*videos: Path) -> Cost:
    wall, cpu = time.perf_counter(), time.process_time()
    for video in videos:
        stock_loop(video)
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


def encode(path: Path, pictures: Iterator[np.ndarray], quality: int = 23) -> Path:
    return write_video(path, pictures, fps=FPS, preset="veryfast", crf=str(quality))


def repeat(video: Path, times: int) -> Path:
    """The video so many times over, without encoding it again."""
    path = video.with_stem(f"{video.stem}-{times}")
    with av.open(path, "w") as target:
        stream = None
        for turn in range(times):
            with av.open(video) as source:
                original = source.streams.video[0]
                stream = stream or target.add_stream_from_template(original)
                for packet in (packet for packet in source.demux(original) if packet.size):
                    packet.pts += turn * original.duration
                    packet.dts += turn * original.duration
                    packet.stream = stream
                    target.mux(packet)
    return path


def measured(*line: object, **settings: str) -> Cost:
    """Of a whole Python process."""
    started = time.perf_counter()
    command = [sys.executable, *map(str, line)]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"`{' '.join(command)}` failed")
    megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - started, used.ru_utime + used.ru_stime, megabytes)


@dataclass
class Benchmark:
    scratch: Path
    model: str
    minutes: int
    memory_minutes: int
    whole: bool
    window: bool

    def __post_init__(self) -> None:
        self.words = sorted(corpus_videos().glob("asl-words/*.mkv"))
        self.colours = sorted(corpus_videos().glob("croatian-colours/*/*.mp4"))

    @cached_property
    def minute(self) -> Path:
        """All the ASL words, half of them two-handed, then takes of the Croatian colours."""
        frames = chain.from_iterable(map(read_frames, self.words + self.colours[::5]))
        return encode(
            self.scratch / "minute.mp4", (cv2.resize(f.image, SIZE) for f in islice(frames, 60 * FPS))
        )

    def empty_room(self, seconds: int) -> Path:
        room = cv2.resize(next(read_frames(corpus_videos() / "no-signing/people-walking.mp4")).image, SIZE)
        random = np.random.default_rng(0)
        grain = random.normal(0, SENSOR_NOISE, (2 * SIZE[1], *room.shape[1:])).round().astype(np.int16)
        rows = random.integers(SIZE[1], size=seconds * FPS)
        pictures = ((room + grain[top : top + SIZE[1]]).clip(0, 255).astype(np.uint8) for top in rows)
        # At the usual quality the encoder would smooth the noise away.
        return encode(self.scratch / f"room-{seconds}.mp4", pictures, quality=16)

    def ours(self, *arguments: object, **settings: str) -> Cost:
        folders = {
            "SIGNTRELLIS_WEIGHTS": str(weights_folder()),
            "SIGNTRELLIS_CACHE": tempfile.mkdtemp(dir=self.scratch),
        }
        return measured("-m", "signtrellis.app", *arguments, "--model", self.model, **folders, **settings)

    def live(self, video: Path, *options: str) -> Cost:
        return self.ours("live", "--source", video, *options, *([] if self.window else ["--no-window"]))

    @cached_property
    def live_start(self) -> float:
        second = self.empty_room(1)
        return float(np.median([self.live(second).cpu for _ in range(3)]))

    def classify_row(self, work: str, videos: list[Path], target: str = "") -> str:
        return row(
            f"`classify`, {work}", stock(*videos).wall, self.ours("classify", *videos).wall, "s", target
        )

    def live_row(self, work: str, video: Path, seconds: int, target: str) -> str:
        ours = (self.live(video).cpu - self.live_start) / (seconds - 1)
        return row(f"`live`, {work}", 1000 * stock(video).cpu / seconds, 1000 * ours, "ms CPU/s", target)

    def phone_row(self, kind: str) -> str:
        size, rate = PHONES[kind]

        def enlarged(name: str, *videos: Path) -> Path:
            frames = chain.from_iterable(map(read_frames, videos))
            pictures = (cv2.resize(frame.image[40:400], size) for frame in frames)
            path = self.scratch / kind / f"{name}.mp4"
            return write_video(path, pictures, fps=FPS, preset="superfast", b=f"{rate:.0f}", bf="1")

        words, title = self.words[:PHONE_CLIPS], kind.replace("k", "K")
        clips = [enlarged(video.stem, video) for video in words]
        return "\n".join(
            [
                self.classify_row(f"{len(clips)} clips in {title}", clips, "2.5x"),
                self.long_row(f"a minute in {title}", enlarged("all", *words), PHONE_REPEATS, "2.5x"),
            ]
        )

    def long_row(self, work: str, part: Path, times: int, target: str) -> str:
        video = repeat(part, times)
        peer = stock(video).wall if self.whole else stock(part).wall * times
        return row(f"`transcribe`, {work}", peer, self.ours("transcribe", video).wall, "s", target)

    def row_folder(self) -> str:
        return self.classify_row(f"{len(self.colours)} videos", self.colours, "7x")

    def row_long(self) -> str:
        return self.long_row(f"{self.minutes} minutes", self.minute, self.minutes, "7x")

    def row_signing(self) -> str:
        return self.live_row("signing", self.minute, 60, "3.5x")

    def row_still(self) -> str:
        return self.live_row("empty still scene", self.empty_room(LIVE_SECONDS), LIVE_SECONDS, "10x")

    def row_4k(self) -> str:
        return self.phone_row("4k")

    def row_1080p(self) -> str:
        return self.phone_row("1080p")

    def row_clip(self) -> str:
        clip, loop = self.words[0], Path(__file__).with_name("stock_loop.py")
        runs = [(measured(loop, clip).wall, self.ours("classify", clip).wall) for _ in range(3)]
        peer, ours = np.median(runs, axis=0)
        return row("`classify`, one new clip", peer, ours, "s", "1.5x")

    def row_first(self) -> str:
        usual = self.ours("classify", *self.words).wall
        first = self.ours("classify", *self.words, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=self.scratch)).wall
        times = f"{first:.1f} s, {first - usual:.1f} s of it compiling"
        return f"| first `classify` of {len(self.words)} clips after installing | | {times} | | 4 s |"

    def row_thousand(self) -> str:
        nine, folder = self.colours[::10], self.scratch / "thousand"
        folder.mkdir()
        for index in range(1000):
            # A different ending for each, so that the cache can't tell they are copies.
            with Path(shutil.copy(nine[index % 9], folder / f"{index}.mp4")).open("ab") as file:
                file.write(f"copy number {index}".encode())
        peer = stock(*folder.iterdir()).wall if self.whole else stock(*nine).wall * 1000 / 9
        return row("`classify`, 1,000 videos", peer, self.ours("classify", folder).wall, "s")

    def row_memory(self) -> str:
        videos = (repeat(self.minute, minutes) for minutes in (1, self.memory_minutes))
        short, long = (self.ours("live", "--source", video, "--fast").megabytes for video in videos)
        work = f"`live` with its window, peak memory over 1 and {self.memory_minutes} minutes"
        return f"| {work} | | {short:.0f} and {long:.0f} MB | | flat, under 500 MB |"


@click.command(help=__doc__)
@click.argument("rows", nargs=-1, type=click.Choice(USUAL_ROWS + OTHER_ROWS))
@click.option("--minutes", default=10, show_default=True, help="Length of the long video.")
@click.option("--memory-minutes", default=3, show_default=True, help="Length of the run for `memory`.")
@click.option("--model", default="asl", show_default=True)
@click.option("--whole", is_flag=True, help="Run the stock loop on repeated footage too.")
@click.option("--window", is_flag=True, help="Time `live` with its window.")
def main(
    rows: tuple[str, ...], minutes: int, memory_minutes: int, model: str, whole: bool, window: bool
) -> None:
    load_weights()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), model, minutes, memory_minutes, whole, window)
        # Kernels are compiled once for each installation, not for each run.
        for command in ("classify", "transcribe"):
            benchmark.ours(command, *benchmark.words)
        print("| work | stock loop | signtrellis | ratio | target |\n|---|---|---|---|---|")
        for name in rows or USUAL_ROWS:
            print(getattr(benchmark, f"row_{name}")(), flush=True)


if __name__ == "__main__":
    main()
