"""Memory of the live loop, with its window and tracker, over an hour: python benchmarks/live_memory.py

The ASL words are signed in turn without a break, as fast as they can be taken. Tracking is nearly all of the
cost, so only one clip in --every arrives as pictures. The others arrive as landmarks that another process
tracked, and pass through the decoder, the feedback and the window as usual. `--every 1` tracks them all.
Needs the corpora, and Linux or macOS. Use `xvfb-run` without a screen.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the commands do.

import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import click
import psutil
from corpora import corpora_folder

from signtrellis.app.api import Recogniser
from signtrellis.app.extraction import load_recording
from signtrellis.app.live.run import run_loop, warm_up
from signtrellis.app.live.session import Notices, Session
from signtrellis.app.live.viewer import open_viewer
from signtrellis.app.teaching.folder import TakeFolder
from signtrellis.app.teaching.teacher import Teacher
from signtrellis.features.io.media import TRACKING_RATE, Frame
from signtrellis.features.io.video import read_frames
from signtrellis.features.recording import Landmarks

REPORTS = 12


def report(seconds: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    now = psutil.Process().memory_info().rss
    print(f"| {seconds / 60:.0f} | {now / 1e6:.0f} MB | {peak / 1e6:.0f} MB |", flush=True)


def signing(videos: list[Path], seconds: float, every: int) -> Iterator[Frame | Landmarks]:
    recordings, start, reported = {video: load_recording(video) for video in videos}, 0.0, 0
    for number, video in enumerate(cycle(videos)):
        for item in recordings[video] if number % every else read_frames(video):
            yield (last := item._replace(time=start + item.time))
        start = last.time + 1 / TRACKING_RATE
        if start >= reported * seconds / REPORTS:
            report(start)
            reported += 1
        if start >= seconds:
            return


@click.command(help=__doc__)
@click.option("--minutes", default=60, show_default=True)
@click.option("--every", default=29, show_default=True)
@click.option("--model", default="asl", show_default=True)
def main(minutes: int, every: int, model: str) -> None:
    videos = sorted(corpora_folder().glob("videos/asl-words/*.mkv"))
    # This fills the landmark cache.
    subprocess.run(
        [sys.executable, "-m", "signtrellis", "classify", *videos], check=True, capture_output=True
    )
    print("| minutes | resident | peak |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as takes, Recogniser(model) as recogniser:
        notices = Notices(lambda _: None)
        session = Session(recogniser, [], notices, Teacher(TakeFolder(Path(takes)), notices.say, None))
        with open_viewer(session, model, None) as viewer:
            warm_up(session, viewer, tracker=True, training=True)
            run_loop(signing(videos, 60 * minutes, every), session, viewer)


if __name__ == "__main__":
    main()
