"""Capture practice.gif from the real window, frame by frame, so that a busy computer drops none.

SIGNTRELLIS_CORPORA=... PYTHONPATH=tests xvfb-run -a python docs/images/capture_practice.py [MODEL]
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pygame
from capture import HERE, RATE, WIDTH, ffmpeg, joined

from signtrellis.app.api import Recogniser, load
from signtrellis.app.display.practice_screen import SIZE
from signtrellis.app.display.window import Window
from signtrellis.app.live.session import Notices, Session
from signtrellis.app.practice.coach import Coach
from signtrellis.app.practice.config import PRACTICE_CONFIG
from signtrellis.app.practice.rounds import Round
from signtrellis.app.practice.run import follow
from signtrellis.app.practice.viewer import PracticeViewer
from signtrellis.features.io.camera import open_source
from signtrellis.features.io.media import Frame


def capture_practice(scratch: Path, model: str = "asl") -> None:
    """SORRY is made for PLEASE, and then PLEASE."""
    video, shots = joined(("sorry", "please"), scratch / "practice.mp4", hold=4.5), []
    signs = Round(["please", "friend"], PRACTICE_CONFIG)
    coach = Coach(load(model), signs, lambda review: print(review.advice), "auto", 0.5)
    session = Session(Recogniser(None), [], Notices(print))
    with Window("signtrellis", SIZE, instead="") as window, open_source(video, realtime=False) as feed:

        def filmed() -> Iterator[Frame]:
            for frame in filter(None, feed):
                if frame.time * RATE >= len(shots):
                    shots.append(scratch / f"{len(shots):04}.bmp")
                    yield frame
                    picture = window.canvas().surface
                    pygame.image.save(
                        pygame.transform.smoothscale_by(picture, WIDTH / picture.width), shots[-1]
                    )
                else:
                    yield frame

        viewer = PracticeViewer(window, coach, session, PRACTICE_CONFIG, lambda: len(shots) / RATE)
        with session.recogniser:
            follow(filmed(), coach, session, viewer, PRACTICE_CONFIG, from_file=True)
    palette = "split[a][b];[a]palettegen=128[colours];[b][colours]paletteuse=dither=none"
    ffmpeg("-framerate", RATE, "-i", scratch / "%04d.bmp", "-filter_complex", palette, HERE / "practice.gif")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        capture_practice(Path(folder), *sys.argv[1:])
