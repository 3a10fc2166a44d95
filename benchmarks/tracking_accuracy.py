"""What tracking sparingly costs: python benchmarks/tracking_accuracy.py [--keep DIR] 2>/dev/null

The same recogniser is trained and tested on our tracker's landmarks, and on those of the stock loop, which
tracks every frame. The stock loop finds no face, so it is lent ours, and its hands take the sides that
MediaPipe's labels give them. A hand has entered when the stock loop sees one more raised hand than in the
third of a second before, and keeps it as long; the delay is the time until our tracker has as many.
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from stock_loop import StockResult, corpus_videos, stock_loop

from signtrellis.app.extraction import load_recordings
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.geometry import raised_hands
from signtrellis.features.recording import Recording

STEADY_FRAMES = 10
Tracked = dict[Path, Recording]


def stock_recording(video: Path, ours: Recording, keep: Path | None) -> Recording:
    kept = keep and keep / video.relative_to(corpus_videos()).with_suffix(".npz")
    if kept and kept.exists():
        with np.load(kept) as arrays:
            result = StockResult(*(arrays[name] for name in StockResult._fields))
    else:
        result = stock_loop(video)
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            np.savez(kept, **result._asdict())
    right = np.nan_to_num(result.right, nan=0.5)
    hands = np.where((right[:, 0] < right[:, 1])[:, None, None, None], result.hands[:, ::-1], result.hands)
    latest = np.maximum(np.searchsorted(ours.time, result.time, "right") - 1, 0)
    return Recording(result.time, hands, ours.face[latest])


def count_right(model: Model, tracked: Tracked, truth: dict[Path, str]) -> int:
    answers = (classify_recording(model, tracked[path], sensitivity=1).sign for path in truth)
    return sum(answer == sign for answer, sign in zip(answers, truth.values(), strict=True))


def cross_validate(tracked: Tracked, folds: list[list[Path]], videos: list[Path]) -> tuple[int, int]:
    """Train on each fold in turn, and test on all the other videos."""
    right = total = 0
    for fold in folds:
        model = train_model([Example(tracked[path], (path.parent.name,)) for path in fold]).model
        truth = {path: path.parent.name for path in videos if path not in fold}
        right, total = right + count_right(model, tracked, truth), total + len(truth)
    return right, total


def colours(tracked: Tracked, videos: list[Path]) -> tuple[int, int]:
    takes = [sorted(folder.glob("*.mp4")) for folder in sorted({path.parent for path in videos})]
    return cross_validate(
        tracked, [[p for sign in takes for p in sign[n : n + 3]] for n in (0, 3, 6)], videos
    )


def letters(tracked: Tracked, videos: list[Path]) -> tuple[int, int]:
    signers = sorted({path.stem for path in videos})
    return cross_validate(tracked, [[path for path in videos if path.stem != one] for one in signers], videos)


def words(tracked: Tracked, videos: list[Path]) -> tuple[int, int]:
    model = load_model("asl")
    truth = {path: path.stem for path in videos if path.stem in model.signs}
    return count_right(model, tracked, truth), len(truth)


TASKS = {
    "colours": ("croatian-colours/*/*.mp4", colours, "Croatian colours, three takes taught, three ways"),
    "letters": ("fingerspelling/letters/*/*.mp4", letters, "fingerspelled letters, each signer held out"),
    "words": ("asl-words/*.mkv", words, "ASL words, with the `asl` starter"),
}


def raised_counts(recording: Recording) -> np.ndarray:
    return np.array([raised_hands(landmarks).sum() for landmarks in recording])


def pick_up_delays(stock: Recording, ours: Recording) -> Iterator[float]:
    theirs, mine = raised_counts(stock), raised_counts(ours)
    for frame in range(1, len(stock) - STEADY_FRAMES):
        count = theirs[frame : frame + STEADY_FRAMES].min()
        if count > theirs[max(frame - STEADY_FRAMES, 0) : frame].max():
            found = ours.time[(mine >= count) & (ours.time > stock.time[frame] - 1 / 30)]
            yield max(found[0] - stock.time[frame], 0) if len(found) else np.inf


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Choice(list(TASKS)))
@click.option(
    "--keep", type=click.Path(path_type=Path), help="Keep the stock loop's landmarks here for next time."
)
def main(tasks: tuple[str, ...], keep: Path | None) -> None:
    print("| top-1 | tests | stock loop | signtrellis |\n|---|---|---|---|")
    delays, sums = [], np.zeros(3, int)
    for pattern, score, title in map(TASKS.__getitem__, tasks or TASKS):
        videos = sorted(corpus_videos().glob(pattern))
        ours = dict(zip(videos, load_recordings(videos), strict=True))
        stock = {video: stock_recording(video, ours[video], keep) for video in videos}
        (theirs, total), (mine, _) = score(stock, videos), score(ours, videos)
        print(f"| {title} | {total} | {theirs / total:.1%} | {mine / total:.1%} |", flush=True)
        sums += total, theirs, mine
        delays += [delay for video in videos for delay in pick_up_delays(stock[video], ours[video])]
    print(f"| all | {sums[0]} | {sums[1] / sums[0]:.1%} | {sums[2] / sums[0]:.1%} |")
    if delays:
        in_time = np.mean(np.round(delays, 3) <= 0.2)
        median, most, worst = np.percentile(delays, [50, 95, 100], method="higher")
        print(
            f"\n{len(delays)} hands entered; {in_time:.1%} were picked up within 0.2 s "
            f"of the stock loop (median {median:.2f} s, 95% within {most:.2f} s, worst {worst:.2f} s)."
        )


if __name__ == "__main__":
    main()
