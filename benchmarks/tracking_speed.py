"""Time the real commands beside the stock loop: python benchmarks/tracking_speed.py [ROW...] 2>/dev/null

Ours is the whole process, with an empty landmark cache. The stock loop's time covers decoding and tracking
alone, without Python's start or MediaPipe's import. The long video repeats one minute of signing at
640x480 and 30 fps, so the stock loop is timed on that minute and its time multiplied; `--whole` runs it
on everything. For `live`, a run on one second of video is subtracted, which leaves the cost of each further
second. Needs the `test` extra, the corpora, and Linux or macOS.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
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
USUAL_ROWS = ("folder", "long", "signing", "still")
OTHER_ROWS = ("clip", "4k", "thousand", "memory")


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


class Benchmark:
    def __init__(self, scratch: Path, model: str, minutes: int, whole: bool, window: bool) -> None:
        self.scratch, self.model, self.minutes, self.whole, self.window = (
            scratch,
            model,
            minutes,
            whole,
            window,
        )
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

    def ours(self, *arguments: object) -> Cost:
        line = [sys.executable, "-m", "signtrellis.app", *map(str, arguments), "--model", self.model]
        settings = {
            "SIGNTRELLIS_WEIGHTS": str(weights_folder()),
            "SIGNTRELLIS_CACHE": tempfile.mkdtemp(dir=self.scratch),
        }
        started = time.perf_counter()
        with subprocess.Popen(line, env=os.environ | settings, stdout=subprocess.DEVNULL) as process:
            _, status, used = os.wait4(process.pid, 0)
        if status:
            raise click.ClickException(f"`{arguments[0]}` failed")
        megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Cost(time.perf_counter() - started, used.ru_utime + used.ru_stime, megabytes)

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

    def live_row(self, work: str, video: Path, target: str) -> str:
        ours = (self.live(video).cpu - self.live_start) / 59
        return row(f"`live`, {work}", 1000 * stock(video).cpu / 60, 1000 * ours, "ms CPU/s", target)

    def row_folder(self) -> str:
        return self.classify_row(f"{len(self.colours)} videos", self.colours, "4x")

    def row_long(self) -> str:
        video = repeat(self.minute, self.minutes)
        peer = stock(video).wall if self.whole else stock(self.minute).wall * self.minutes
        return row(
            f"`transcribe`, {self.minutes} minutes", peer, self.ours("transcribe", video).wall, "s", "4x"
        )

    def row_signing(self) -> str:
        return self.live_row("signing", self.minute, "2.5x")

    def row_still(self) -> str:
        return self.live_row("empty still scene", self.empty_room(60), "8x")

    def row_clip(self) -> str:
        return self.classify_row("one clip", self.words[:1])

    def row_4k(self) -> str:
        def enlarged(video: Path) -> Path:
            pictures = (cv2.resize(frame.image[40:400], (3840, 2160)) for frame in read_frames(video))
            return encode(self.scratch / "4k" / f"{video.stem}.mp4", pictures)

        return self.classify_row("6 videos in 4K", [enlarged(video) for video in self.words[:6]])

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
        short, long = (self.live(repeat(self.minute, n), "--fast").megabytes for n in (1, self.minutes))
        work = f"`live`, peak memory over 1 and {self.minutes} minutes"
        return f"| {work} | | {short:.0f} and {long:.0f} MB | | 500 MB |"


@click.command(help=__doc__)
@click.argument("rows", nargs=-1, type=click.Choice(USUAL_ROWS + OTHER_ROWS))
@click.option("--minutes", default=10, show_default=True, help="Length of the long video.")
@click.option("--model", default="asl", show_default=True)
@click.option("--whole", is_flag=True, help="Run the stock loop on repeated footage too.")
@click.option("--window", is_flag=True, help="Run `live` with its window.")
def main(rows: tuple[str, ...], minutes: int, model: str, whole: bool, window: bool) -> None:
    load_weights()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), model, minutes, whole, window)
        # Kernels are compiled once for each installation, not for each run.
        for command in ("classify", "transcribe"):
            benchmark.ours(command, benchmark.words[0])
        print("| work | stock loop | signtrellis | ratio | target |\n|---|---|---|---|---|")
        for name in rows or USUAL_ROWS:
            print(getattr(benchmark, f"row_{name}")(), flush=True)


if __name__ == "__main__":
    main()
