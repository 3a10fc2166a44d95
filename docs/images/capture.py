"""Capture the pictures of the manual from the real windows, on a virtual screen.

    SIGNTRELLIS_CORPORA=... PYTHONPATH=tests python docs/images/capture.py [WORD...]

Needs Xvfb, openbox, xdotool and ffmpeg. The signers are from intel-iot-devkit/sample-videos, CC BY 4.0.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab
from running import Running, Screen, until, virtual_screen

from signtrellis.app.display import theme
from signtrellis.app.display.figure import BODY

HERE = Path(__file__).parent
VIDEOS = Path(os.environ["SIGNTRELLIS_CORPORA"]).resolve() / "videos" / "asl-words"
WORDS = ("student", "want", "eat", "please")
WIDTH, RATE = 760, 10
NOISE = 16
"""A pixel that changes by less is left as it was: the camera's noise would be most of the file."""


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def joined(words: Sequence[str], path: Path, hold: float = 0.7) -> Path:
    """Each video's last frame is held for a moment, so that its caption shows under its own signer."""
    inputs = [part for word in words for part in ("-i", VIDEOS / f"{word}.mkv")]
    held = "".join(f"[{n}]tpad=stop_mode=clone:stop_duration={hold}[v{n}];" for n in range(len(words)))
    lead = "tpad=start_mode=clone:start_duration=0.8"
    streams = "".join(f"[v{n}]" for n in range(len(words)))
    ffmpeg(
        *inputs, "-filter_complex", f"{held}{streams}concat=n={len(words)},{lead},hqdn3d", "-crf", 16, path
    )
    return path


def window_box(screen: Screen) -> tuple[int, int, int, int]:
    screen.window()
    until(lambda: screen.count(theme.NIGHT) > 10_000)
    rows, columns = np.nonzero(
        (np.asarray(ImageGrab.grab(xdisplay=screen.display)) == theme.NIGHT).all(axis=-1)
    )
    return int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1


def narrowed(picture: Image.Image, width: int) -> Image.Image:
    return picture.resize((width, round(picture.height * width / picture.width)), Image.Resampling.LANCZOS)


def capture_live(screen: Screen, scratch: Path, words: Sequence[str]) -> None:
    with Running(
        "live", "-s", joined(words, scratch / "live.mp4"), cwd=scratch, DISPLAY=screen.display
    ) as live:
        left, top, right, bottom = window_box(screen)
        until(lambda: screen.count(theme.PANEL) < 300_000)  # The picture has replaced the empty stage.
        area = ("-video_size", f"{right - left}x{bottom - top}", "-i", f"{screen.display}+{left},{top}")
        ffmpeg("-f", "x11grab", "-draw_mouse", 0, "-framerate", RATE, *area, "-t", 16, scratch / "%04d.bmp")
        print(live.output)
    shown = None
    for number, file in enumerate(sorted(scratch.glob("*.bmp"))):
        shot = Image.open(file).convert("RGB")
        if shot.getpixel((2, 2)) != theme.NIGHT:  # The window has closed.
            break
        pixels = np.asarray(narrowed(shot, WIDTH)).astype(int)
        changed = abs(pixels - (-255 if shown is None else shown)).max(axis=2) > NOISE
        changed[:, round(WIDTH * 0.71) :] = True  # The sidebar has no noise.
        shown = (
            pixels if shown is None or changed.mean() > 0.42 else np.where(changed[..., None], pixels, shown)
        )
        Image.fromarray(shown.astype(np.uint8)).save(scratch / f"{number:04}.png", compress_level=1)
    palette = "split[a][b];[a]palettegen=192[colours];[b][colours]paletteuse=dither=none"
    ffmpeg("-framerate", RATE, "-i", scratch / "%04d.png", "-filter_complex", palette, HERE / "live.gif")


def capture_teach(screen: Screen, scratch: Path) -> None:
    video = joined(("sorry",) * 3, scratch / "teach.mp4")
    with Running("teach", "sorry", "-s", video, cwd=scratch, DISPLAY=screen.display) as teach:
        box = window_box(screen)
        teach.wait_for("take 1 of 3")
        time.sleep(0.3)
        until(lambda: screen.count(theme.CORAL) > 50)
        time.sleep(0.7)
        narrowed(ImageGrab.grab(box, xdisplay=screen.display), 840).save(HERE / "teach.jpg", quality=88)


def capture_gallery(screen: Screen, scratch: Path, name: str, words: Sequence[str], *command: str) -> None:
    """Once the figures play under the picture, and have had time to raise their hands."""
    video = joined(words, scratch / f"{name}.mp4", hold=3)
    with Running(*command, "-s", video, "-f", name, cwd=scratch, DISPLAY=screen.display):
        box = window_box(screen)
        until(lambda: screen.count(BODY) > 5000)
        time.sleep(1.4)
        narrowed(ImageGrab.grab(box, xdisplay=screen.display), 840).save(HERE / f"{name}.jpg", quality=88)


def capture_show(screen: Screen) -> None:
    with Running("show", "name", DISPLAY=screen.display):
        box = window_box(screen)
        time.sleep(1.2)
        narrowed(ImageGrab.grab(box, xdisplay=screen.display), 640).save(HERE / "show.png", optimize=True)


if __name__ == "__main__":
    with virtual_screen() as virtual, tempfile.TemporaryDirectory() as folder:
        capture_live(virtual, Path(folder), sys.argv[1:] or WORDS)
        capture_teach(virtual, Path(folder))
        lesson = ("please", "book", "please", "please")
        capture_gallery(virtual, Path(folder), "review", lesson, "teach", "please")
        capture_gallery(virtual, Path(folder), "look-up", ("hungry", "night"), "live", "-m", "asl2000")
        capture_show(virtual)
