"""`signtrellis evaluate`: how well signs are recognised, and where it goes wrong."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...features.errors import SigntrellisError
from ...features.io.files import check_outputs
from ...features.tracker.subject import Crop, Side, Subject
from ..datasets import evaluation_clips, find_clips, label_files, load_clips, training_clips
from ..messages import counted, printable
from ..types import DEFAULT_FOLDS, Hand
from . import options
from .batch import Failures, even_if_unread, progress_bar, tell, training_settings

if TYPE_CHECKING:
    from ..evaluation.summary import Summary

_MOST_LINES = 5


@click.command()
@options.data_argument
@click.option(
    "--model",
    "-m",
    "model_name",
    metavar="MODEL",
    help="Test this model file or starter, and don't cross-validate.",
)
@click.option(
    "--report",
    metavar="FILE.html",
    type=click.Path(path_type=Path, readable=False),
    help="Write a page with the confusion matrix, on which the clips that went wrong play.",
)
@options.overwrite_option
@click.option(
    "--folds",
    type=click.IntRange(min=2),
    metavar="N",
    help=f"At most this many folds.  [default: {DEFAULT_FOLDS}]",
)
@options.prior_option
@options.encoder_option
@options.grammar_option
@options.hand_option
@options.sensitivity_option
@options.layout_option
@options.tier_option
@options.video_option
@options.person_option
@options.crop_option
@options.fps_option
@options.aspect_option
@options.jobs_option
@options.json_option
def evaluate(
    data: Path,
    model_name: str | None,
    report: Path | None,
    overwrite: bool,
    folds: int | None,
    prior_name: str | None,
    encoder: str | None,
    grammar_spec: str | None,
    hand: Hand,
    sensitivity: float,
    layout: str | None,
    tiers: tuple[str, ...],
    video: str | None,
    person: Side | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Measure how well signs are recognised, and find bad labels.

    DATA is what `train` takes. Without --model, models are trained on part of it and tested on the rest,
    signer by signer if they are named, or as the data's own train and test splits say. Sentences are scored
    by word error rate.
    """
    if model_name is not None and (folds or prior_name or encoder):
        raise click.UsageError(
            "--folds, --prior and --encoder are for cross-validation: leave them or --model out."
        )

    failures = Failures()
    subject = Subject(person, crop, fps, aspect)
    found = find_clips(
        data, tiers=tiers, video=video, layout=layout, assumed=subject.assumed, on_error=failures
    )
    clips = training_clips(found) if folds else evaluation_clips(found, trains=model_name is None)
    if grammar_spec is not None and not any(clip.is_sentence for clip in clips):
        raise click.UsageError(f"--grammar is for sentences, and {data} has no transcripts.")

    from ..evaluation.report import is_report, write_report
    from ..evaluation.run import evaluate_clips
    from ..evaluation.trials import Settings
    from ..teaching.lookup import locate_model, open_model

    others = [None if model_name is None else locate_model(model_name), prior_name, grammar_spec]
    inputs = [*(clip.path for clip in found), *label_files(data), *others]
    check_outputs([report] if report else [], inputs, overwrite=overwrite, replaceable=is_report)
    model = None if model_name is None else open_model(model_name)
    training = training_settings(prior_name, encoder)
    settings = Settings(hand, sensitivity, grammar_spec)
    labelled = load_clips(clips, subject=subject, jobs=jobs, on_error=failures)
    if not labelled:
        raise SigntrellisError(f"{data}: none of its clips could be read. Fix them.")

    with progress_bar("Evaluating") as progress:
        summary = evaluate_clips(
            str(data),
            labelled,
            settings,
            model=model,
            model_name=Path(model_name or "").name,
            folds=folds,
            unreadable=failures.count,
            progress=progress,
            jobs=jobs,
            **training,
        )
    with even_if_unread(sys.stdout):
        click.echo(json.dumps(summary.as_json()) if as_json else "\n".join(map(printable, _lines(summary))))
    if report:
        write_report(report, summary)
        tell(f"Wrote {report}")
    failures.exit_if_any()


def _lines(summary: "Summary") -> list[str]:
    lines = [f"{summary.method}: {counted(len(summary.trials), 'clip')} in {summary.data}", ""]
    figures = [figure for figure in summary.figures if figure.score.total]
    width = max((len(figure.title) for figure in figures), default=0)
    for key, title, score, meaning, interval in figures:
        spread = "({:.0%} to {:.0%})".format(*interval) if interval else ""
        share = f"{summary.percentages[key]:5.1f}%  {spread:14}"
        lines.append(f"  {title:{width}}  {share}  {score.hits} of {score.total}: {meaning}")
    if false := summary.false_signs:
        spread = "({:.1f} to {:.1f})".format(*false.interval)
        lines.append(f"  False signs an hour: {false.per_hour:.1f} {spread}, from {false.meaning}")
    lines += ["  In brackets: 95% confidence intervals."] if figures else []
    signers = summary.by_signer if len(summary.by_signer) > 1 else {}
    sections = {
        "Hardest signers": [f"{name}: {it.hits} of {it.total} recognised" for name, it in signers.items()],
        "Fired on background": [
            f"{sign}: {counted(times, 'time')}" for sign, times in (false.by_sign if false else {}).items()
        ],
        "Most confused": [
            f"{it.sign} taken for {it.taken_for}: {counted(it.times, 'time')}"
            + (f", and {it.times_back} the other way" if it.times_back else "")
            for it in summary.confused_pairs
        ],
        "Likely mislabelled": [
            f"{it.clip.name}: labelled {' '.join(it.clip.signs)}, but "
            + (f"identical to {it.copy.name}" if it.copy else f"{it.probability:.0%} like {it.looks_like}")
            for it in summary.suspects
        ],
    }
    for title, entries in sections.items():
        more = [f"and {len(entries) - _MOST_LINES} more"] if len(entries) > _MOST_LINES else []
        lines += ["", title, *(f"  {entry}" for entry in entries[:_MOST_LINES] + more)] if entries else []
    return [*lines, "", *summary.notes] if summary.notes else lines
