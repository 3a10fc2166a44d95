"""`signtrellis classify`: one sign for each clip."""

import json
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

from ...features.io.assumed import Assumed
from ...features.recording import Recording
from ...features.tracker.subject import Crop, Side, Subject
from ..datasets import expand_inputs
from ..messages import printable
from ..types import MOST_CANDIDATES, Classification, Hand
from . import options
from .batch import Failures, recognised

_WIDEST_COLUMN = 60
_WORTH_MENTIONING = 0.05
# Python recognises this many seconds of clips in about the time that Numba takes to load its cache.
_INTERPRETED_SECONDS = 10.0


@click.command()
@options.inputs_argument
@options.model_option
@click.option(
    "--top", type=click.IntRange(1, MOST_CANDIDATES), metavar="N", help="List the N likeliest signs."
)
@options.hand_option
@options.sensitivity_option
@options.person_option
@options.crop_option
@options.fps_option
@options.aspect_option
@options.jobs_option
@options.json_option
def classify(
    inputs: tuple[Path, ...],
    model_name: str,
    top: int | None,
    hand: Hand,
    sensitivity: float,
    person: Side | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Name the one sign in each clip.

    An INPUT is a video, a photo, a recording or a folder of them. For several signs in one video, use
    `transcribe`.
    """
    from ..recognition.classify import classify_recording
    from ..teaching.lookup import open_model

    model, failures = open_model(model_name), Failures()
    paths = expand_inputs(inputs, failures, assumed=Assumed(fps))
    width = min(max((len(str(path)) for path in paths), default=0), _WIDEST_COLUMN)
    recognise = partial(classify_recording, model, hand=hand, sensitivity=sensitivity, top=top or 5)
    recognise, subject = partial(_soonest, recognise, len(paths)), Subject(person, crop, fps, aspect)
    for path, _, result in recognised(paths, recognise, failures, subject, jobs=jobs):
        words = _in_words(result)
        click.echo(_as_json(path, result) if as_json else f"{printable(str(path)):{width}}  {words}")
        for rank, (sign, probability) in enumerate(result.candidates if top and not as_json else (), 1):
            click.echo(f"{rank:4}. {probability:6.1%}  {printable(sign)}")
    failures.exit_if_any()


def _soonest(recognise: Callable[[Recording], Classification], count: int, clip: Recording) -> Classification:
    """Recognise one of `count` clips. A few short ones are not worth loading or compiling kernels for."""
    from ...hmm.jit import interpreted

    is_small = count * clip.time.max(initial=1.0) <= _INTERPRETED_SECONDS and not sys.modules.get("numba")
    with interpreted() if is_small else nullcontext():
        return recognise(clip)


def _as_json(path: Path, result: Classification) -> str:
    candidates = [{"sign": it.sign, "probability": float(it.probability)} for it in result.candidates]
    return json.dumps({"input": str(path), "sign": result.sign, "candidates": candidates})


def _in_words(result: Classification) -> str:
    others = [it for it in result.candidates if it.sign != result.sign]
    if result.sign is None:
        nearest = f"most like {printable(others[0].sign)}" if others else "no hand was raised"
        return click.style(f"no sign  ({nearest})", dim=True)
    rivals = [
        f"{printable(it.sign)} {it.probability:.0%}" for it in others if it.probability >= _WORTH_MENTIONING
    ]
    answer = f"{click.style(printable(result.sign), bold=True)} {dict(result.candidates)[result.sign]:.0%}"
    return answer + (click.style(f"  (or {', '.join(rivals[:2])})", dim=True) if rivals else "")
