"""`signtrellis train`: a model from labelled clips."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...features.errors import SigntrellisError
from ...features.io.files import check_outputs
from ...features.tracker.subject import Crop, Side, Subject
from ..datasets import Clip, find_clips, label_files, load_clips, training_clips
from ..datasets.faults import merged
from ..datasets.paths import CLIP_SUFFIXES
from ..messages import counted, listed, printable, shell_words
from ..types import BACKGROUND
from . import options
from .batch import Failures, even_if_unread, is_model, note_handless, progress_bar, tell, training_settings

if TYPE_CHECKING:
    from ..recognition.model import Model

_ENOUGH_EXAMPLES = 3


@click.command()
@options.data_argument
@click.option(
    "--output",
    "-o",
    metavar="MODEL",
    required=True,
    type=click.Path(path_type=Path, readable=False),
    help="The model file to write, such as my.model.",
)
@click.option("--from", "base_name", metavar="MODEL", help="Add to a copy of this model file or starter.")
@options.overwrite_option
@options.prior_option
@options.encoder_option
@options.layout_option
@options.tier_option
@options.video_option
@options.person_option
@options.crop_option
@options.fps_option
@options.aspect_option
@options.jobs_option
@options.scheduler_option
def train(
    data: Path,
    output: Path,
    base_name: str | None,
    overwrite: bool,
    prior_name: str | None,
    encoder: str | None,
    layout: str | None,
    tiers: tuple[str, ...],
    video: str | None,
    person: Side | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Learn signs from labelled videos or recordings.

    DATA is a folder with a folder of clips for each sign (DATA/hello/1.mp4), or with clips named after their
    signs; a CSV with the columns path, sign or transcript, and optionally signer, start and end; WLASL's
    index; or ELAN files. A clip is a video, a photo, a folder of frames or a landmark file. Clips labelled
    _background are footage of not signing. Of data with splits, only the training split is learned.
    """
    if output.suffix.lower() in CLIP_SUFFIXES - {".npz"}:
        raise click.UsageError(f"{output}: is a clip's name. Name the model like my.model.")
    if base_name is not None and (prior_name or encoder):
        raise click.UsageError(
            "--from keeps that model's prior and encoder: leave --prior and --encoder out."
        )
    failures, subject = Failures(), Subject(person, crop, fps, aspect)
    found = find_clips(
        data, tiers=tiers, video=video, layout=layout, assumed=subject.assumed, on_error=failures
    )
    clips = training_clips(found)

    from ..recognition.training import train_model
    from ..teaching.lookup import locate_model, open_model

    others = [None if base_name is None else locate_model(base_name), prior_name]
    inputs = [*(clip.path for clip in found), *label_files(data), *others]
    check_outputs([output], inputs, overwrite=overwrite, replaceable=is_model)
    base = None if base_name is None else open_model(base_name)
    settings = training_settings(prior_name, encoder)
    loaded = load_clips(clips, subject=subject, jobs=jobs, scheduler=scheduler, on_error=failures)
    examples = [example for _, example in loaded]
    if not examples:
        raise SigntrellisError(f"{data}: none of its clips could be read, so no model was written. Fix them.")
    try:
        with progress_bar("Training") as progress:
            model, notes = train_model(examples, base=base, progress=progress, **settings)
    except SigntrellisError as error:
        handless = [example.name for example in examples if not example.recording.shows_hand]
        if handless:
            note_handless(listed(handless, 3))
        raise SigntrellisError(f"{data}: {error}") from error
    model.save(output)

    for note, _ in merged(notes):
        tell(note)
    _say_what_was_learned(model, base, output)
    if failures.count:
        tell(f"Left out: {counted(failures.count, 'input')} with an error, named above.")
    reading = _as_options({"person": person, "fps": fps, "aspect": aspect})
    labels = [str(data), *(f"--tier={it}" for it in tiers), *_as_options({"layout": layout, "video": video})]
    _say_what_to_try(model, loaded[0][0], labels, reading, output)
    failures.exit_if_any()


def _say_what_was_learned(model: "Model", base: "Model | None", output: Path) -> None:
    known = base.examples if base else {}
    gained = Counter(model.examples) - Counter(known)
    new = [sign for sign in model.signs if sign not in known]
    improved = [sign for sign in model.signs if sign in known and gained[sign]]
    had = base.clips if base else {}
    background = sum(BACKGROUND in signs.difference(had.get(clip, ())) for clip, signs in model.clips.items())
    lines = []
    if new:
        source = counted(sum(gained[sign] for sign in new), "example")
        lines.append(
            f"Learned {counted(len(new), 'new sign' if base else 'sign')} from {source}: {listed(new)}"
        )
    if improved:
        lines.append(
            f"Added {counted(sum(gained[sign] for sign in improved), 'example')} to: {listed(improved)}"
        )
    if background:
        lines.append(f"Learned what is not signing from {counted(background, 'clip')}.")
    lines.append(f"Saved {output}" + (f", which knows {counted(len(model.signs), 'sign')}." if base else ""))
    with even_if_unread(sys.stdout):
        click.echo("\n".join(map(printable, lines)))
    if scarce := [sign for sign in new if model.examples[sign] < _ENOUGH_EXAMPLES]:
        tell(f"These will be recognised better with {_ENOUGH_EXAMPLES} examples or more: {listed(scarce)}")


def _as_options(values: dict[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in values.items() if value]


def _say_what_to_try(
    model: "Model", clip: Clip, data: Sequence[str], reading: Sequence[str], output: Path
) -> None:
    holds_one_sign = not clip.is_sentence and clip.start is None and clip.end is None
    commands = [
        ["live", "--model", str(output)],
        ["classify" if holds_one_sign else "transcribe", str(clip.path), *reading, "--model", str(output)],
    ]
    if len(model.signs) > 1 and max(model.examples.values()) > 1:
        commands.append(["evaluate", *data, *reading, "--report", "report.html"])
    tell()
    tell("Try next:")
    for command in commands:
        tell(f"  signtrellis {shell_words(*command)}")
