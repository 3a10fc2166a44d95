"""Uses the installed signtrellis as a newcomer would, on drawn videos. It needs only a screen."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import ImageGrab

from signtrellis.app.display import live_screen, theme
from signtrellis.app.extraction import load_recording
from signtrellis.app.parallel import ProcessPool

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from drawn_hand import sign_pictures, write_video

# The first is outside Windows's usual code page.
NAMES = {"ljubičasta": "wave", "good night": "rise"}


def start(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    print("signtrellis", ascii(arguments), flush=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([sys.executable, "-m", "signtrellis", *arguments], cwd=folder, **pipes)


def finish(process: subprocess.Popen[bytes], status: int = 0) -> str:
    output = process.communicate(timeout=600)[0].decode("utf-8")
    assert process.returncode == status and "Traceback" not in output, ascii(output)
    return output


def photograph(process: subprocess.Popen[bytes], path: Path, scale: float) -> None:
    """Keep a screenshot of the window naming a sign, and check that it follows the screen's scale."""
    while process.poll() is None:
        screen = ImageGrab.grab()
        pixels = np.asarray(screen)
        if (pixels == theme.MINT).all(axis=-1).sum() > 2000:
            screen.save(path)
            width = np.ptp(np.nonzero((pixels == theme.PANEL).all(axis=-1))[1])
            assert 0.9 < width / (scale * live_screen.SIZE[0]) <= 1, f"the window is {width} pixels wide"
            return
        time.sleep(1)
    raise AssertionError(f"no window was seen: {finish(process)!a}")


def walk(folder: Path, screenshot: Path | None, scale: float) -> None:
    def run(*arguments: str, status: int = 0) -> str:
        return finish(start(folder, *arguments), status)

    for name, sign in NAMES.items():
        for take in range(3):
            pictures = sign_pictures(sign, fps=15, seconds=1 + 0.2 * take, shift=0.02 * take)
            write_video(folder / "clips" / name / f"{take}.mp4", pictures, fps=15)
        write_video(folder / f"{sign}.mp4", sign_pictures(sign, fps=15, rest=1.0), fps=15)

    # The commands go on without a worker that fails, so one is tried by itself. It loads the tracker's DLLs.
    with closing(ProcessPool(load_recording, 1)) as pool:
        assert pool.result(pool.submit(folder / "rise.mp4")).shows_hand

    demo = start(folder, "demo")
    if screenshot:
        photograph(demo, screenshot, scale)
    assert "%" in finish(demo)

    assert '--model "my signs.model"' in run("train", "clips", "-o", "my signs.model", "--jobs", "2").replace(
        "'", '"'
    )
    model = ("--model", "my signs.model")
    lines = run("classify", "wave.mp4", "rise.mp4", *model, "--json", "--jobs", "2").splitlines()
    assert [json.loads(line)["sign"] for line in lines if line.startswith("{")] == list(NAMES), ascii(lines)
    assert "ljubičasta" in run("transcribe", "wave.mp4", *model)
    run("teach", "ljubičasta", "--source", "wave.mp4", "--takes", "1")
    assert len(list(folder.glob("my-signs/ljubičasta/*.npz"))) == 1
    assert run("live", "--source", "99", "--no-window", *model, status=1).startswith(
        "Error: There is no camera 99"
    )
    print("The walkthrough passed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path, help="where to save a picture of the screen")
    parser.add_argument("--scale", type=float, default=1.0, help="the screen's pixels to a point")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        walk(Path(scratch), options.screenshot, options.scale)
