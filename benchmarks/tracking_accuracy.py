"""How well hands are tracked: python benchmarks/tracking_accuracy.py [TABLE...] --keep DIR 2>/dev/null

`hands` compares with MediaPipe's Hands and Holistic on a sample of each corpus, at the frames that we track.
Those need --peers, the Python of an environment with mediapipe==0.10.21, unless DIR has their results.
A phantom is a second raised hand in a one-handed sign. In no-signing, passers-by have real hands too.
The last column says in how many of our frames a covered hand was a guess, so that too few were measured.

`words` names the clips of asl-words by a model of their signs, and also tracks them mirrored.

`stock` trains and tests the same recogniser on our landmarks and on those of the stock loop, which tracks
every frame. A hand has entered when the stock loop sees one more raised hand than in the third of a second
before, and keeps it as long; the delay is the time until our tracker has as many.

The peers are lent our face, which says whether a hand is raised.
"""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np
from corpora import load_corpus
from stock_loop import StockResult, corpus_videos, stock_loop

from signtrellis.app.extraction import load_recordings
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.geometry import raised_hands
from signtrellis.features.io.video import Video, read_frames
from signtrellis.features.recording import Recording
from signtrellis.features.tracker.tracker import Tracker

STEADY_FRAMES = 10
PEERS = ("Hands", "Holistic")
WORDS, COLOURS, LETTERS = "asl-words/*.mkv", "croatian-colours/*/*.mp4", "fingerspelling/letters/*/*.mp4"
# Each corpus's videos, and the step with which they are sampled.
SAMPLES = {
    "asl-words": (WORDS, 1),
    "croatian-colours": (COLOURS, 5),
    "fingerspelled letters": (LETTERS, 4),
    "fingerspelled words": ("fingerspelling/words/*.mp4", 10),
}
# The signs of asl-words and croatian-colours in which a second hand is raised.
TWO_HANDED = {"again", "book", "learn", "night", "school", "student", "walk", "want", "ljubičasta"}
Tracked = dict[Path, Recording]


def tracked(pattern: str, step: int = 1) -> Tracked:
    videos = sorted(corpus_videos().glob(pattern))[::step]
    return dict(zip(videos, load_recordings(videos), strict=True))


def kept_as(video: Path, folder: Path) -> Path:
    return folder / video.relative_to(corpus_videos()).with_suffix(".npz")


def raised_counts(recording: Recording) -> np.ndarray:
    return np.array([raised_hands(landmarks).sum() for landmarks in recording])


def measured_counts(video: Path, tracker: Tracker) -> np.ndarray:
    """For each frame, how many raised hands of the nearest person are measurements and not guesses."""
    tracker.reset()
    with Video(video) as opened:
        return np.array(
            [
                sum(raised_hands(it.landmarks)[track.slot] for track in it.hands.tracks if track.is_measured)
                for it, *_ in map(tracker.push_all, opened.tracked_frames())
            ]
        )


def counts_beside_peers(video: Path, ours: Recording, keep: Path, python: Path | None) -> np.ndarray:
    """(3, frames) raised hands: by Hands, by Holistic and by us."""
    if not (kept := kept_as(video, keep / "peers")).exists():
        if python is None:
            raise click.UsageError("Give --peers: the Python of an environment with mediapipe==0.10.21.")
        subprocess.run([python, Path(__file__).with_name("tracking_peers.py"), video, kept], check=True)
    with np.load(kept) as peers:
        frames = np.abs(peers["time"] - peers["time"][0] - ours.from_start().time[:, None]).argmin(axis=1)
        theirs = [Recording(ours.time, peers[name][frames], ours.face) for name in PEERS]
    return np.array([raised_counts(recording) for recording in (*theirs, ours)])


def hands_table(keep: Path, python: Path | None) -> None:
    def row(title: str, counts: dict[Path, np.ndarray], hands: int) -> None:
        joined, guesses = np.hstack(list(counts.values())), 0
        if hands == 2:
            with Tracker() as tracker:
                for video, (*_, ours) in counts.items():
                    guesses += np.sum((ours == 2) & (measured_counts(video, tracker) < 2)) if 2 in ours else 0
        cells = [title, joined.shape[1], *(joined >= hands).sum(axis=1), guesses if hands == 2 else ""]
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    print(
        "| frames with | of | Hands | Holistic | signtrellis | of which guesses |\n|---|---|---|---|---|---|"
    )
    for corpus, sample in SAMPLES.items():
        counts = {
            video: counts_beside_peers(video, it, keep, python) for video, it in tracked(*sample).items()
        }
        row(f"a raised hand, {corpus}", counts, 1)
        # The idle hand hangs near the line between raised and resting.
        if corpus.startswith("fingerspelled"):
            row(f"two raised hands, {corpus}", counts, 2)
            continue
        both = {video: bool(TWO_HANDED & {video.stem, video.parent.name}) for video in counts}
        row(f"two raised hands, {corpus}", {video: counts[video] for video in counts if both[video]}, 2)
        row(f"a phantom, {corpus}", {video: counts[video] for video in counts if not both[video]}, 2)
    nobody = tracked("no-signing/*.mp4")
    counts = {video: counts_beside_peers(video, it, keep, python) for video, it in nobody.items()}
    row("a raised hand, no-signing", counts, 1)


def count_right(model: Model, clips: Tracked, truth: dict[Path, str]) -> int:
    answers = (classify_recording(model, clips[path], sensitivity=1).sign for path in truth)
    return sum(answer == sign for answer, sign in zip(answers, truth.values(), strict=True))


def words_table() -> None:
    clips = tracked(WORDS)
    names = {path.stem for path in clips}
    model = train_model([it for it in load_corpus("wlasl300").examples if it.signs[0] in names]).model
    truth, mirrored = {path: path.stem for path in clips if path.stem in model.signs}, {}
    with Tracker() as tracker:
        for path in truth:
            tracker.reset()
            frames = (frame._replace(image=frame.image[:, ::-1]) for frame in read_frames(path))
            mirrored[path] = Recording.from_frames(filter(None, map(tracker.push, frames)))
    plain, flipped = (count_right(model, it, truth) for it in (clips, mirrored))
    print(f"asl-words by a model of its {len(truth)} signs: {plain} right, and {flipped} in a mirror.")


def stock_recording(video: Path, ours: Recording, keep: Path) -> Recording:
    """The hands take the sides that MediaPipe's labels give them."""
    if not (kept := kept_as(video, keep)).exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.savez(kept, **stock_loop(video)._asdict())
    with np.load(kept) as arrays:
        result = StockResult(*(arrays[name] for name in StockResult._fields))
    right = np.nan_to_num(result.right, nan=0.5)
    hands = np.where((right[:, 0] < right[:, 1])[:, None, None, None], result.hands[:, ::-1], result.hands)
    latest = np.maximum(np.searchsorted(ours.time, result.time, "right") - 1, 0)
    return Recording(result.time, hands, ours.face[latest])


def cross_validate(clips: Tracked, folds: list[list[Path]], videos: list[Path]) -> tuple[int, int]:
    """Train on each fold in turn, and test on all the other videos."""
    right = total = 0
    for fold in folds:
        model = train_model([Example(clips[path], (path.parent.name,)) for path in fold]).model
        truth = {path: path.parent.name for path in videos if path not in fold}
        right, total = right + count_right(model, clips, truth), total + len(truth)
    return right, total


def colours(clips: Tracked, videos: list[Path]) -> tuple[int, int]:
    takes = [sorted(folder.glob("*.mp4")) for folder in sorted({path.parent for path in videos})]
    return cross_validate(clips, [[p for sign in takes for p in sign[n : n + 3]] for n in (0, 3, 6)], videos)


def letters(clips: Tracked, videos: list[Path]) -> tuple[int, int]:
    signers = sorted({path.stem for path in videos})
    return cross_validate(clips, [[path for path in videos if path.stem != one] for one in signers], videos)


def words(clips: Tracked, videos: list[Path]) -> tuple[int, int]:
    model = load_model("asl")
    truth = {path: path.stem for path in videos if path.stem in model.signs}
    return count_right(model, clips, truth), len(truth)


TASKS: dict[str, tuple[str, Callable[[Tracked, list[Path]], tuple[int, int]]]] = {
    "Croatian colours, three takes taught, three ways": (COLOURS, colours),
    "fingerspelled letters, each signer held out": (LETTERS, letters),
    "ASL words, with the `asl` starter": (WORDS, words),
}


def pick_up_delays(stock: Recording, ours: Recording) -> Iterator[float]:
    theirs, mine = raised_counts(stock), raised_counts(ours)
    for frame in range(1, len(stock) - STEADY_FRAMES):
        count = theirs[frame : frame + STEADY_FRAMES].min()
        if count > theirs[max(frame - STEADY_FRAMES, 0) : frame].max():
            found = ours.time[(mine >= count) & (ours.time > stock.time[frame] - 1 / 30)]
            yield max(found[0] - stock.time[frame], 0) if len(found) else np.inf


def stock_table(keep: Path) -> None:
    print("| top-1 | tests | stock loop | signtrellis |\n|---|---|---|---|")
    delays = []
    for title, (pattern, score) in TASKS.items():
        ours = tracked(pattern)
        stock = {video: stock_recording(video, ours[video], keep) for video in ours}
        (theirs, total), (mine, _) = score(stock, list(ours)), score(ours, list(ours))
        print(f"| {title} | {total} | {theirs / total:.1%} | {mine / total:.1%} |", flush=True)
        delays += [delay for video in ours for delay in pick_up_delays(stock[video], ours[video])]
    median, worst = np.percentile(delays, [50, 100], method="higher")
    print(
        f"\n{np.sum(np.round(delays, 3) <= 0.2)} of {len(delays)} hands were picked up within 0.2 s "
        f"of the stock loop (median {median:.2f} s, worst {worst:.2f} s)."
    )


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice(["hands", "words", "stock"]))
@click.option("--keep", type=click.Path(path_type=Path), required=True, help="For the peers' landmarks.")
@click.option(
    "--peers", type=click.Path(exists=True, path_type=Path), help="A Python with mediapipe 0.10.21."
)
def main(tables: tuple[str, ...], keep: Path, peers: Path | None) -> None:
    known = {
        "hands": lambda: hands_table(keep, peers),
        "words": words_table,
        "stock": lambda: stock_table(keep),
    }
    for name in tables or known:
        known[name]()
        print(flush=True)


if __name__ == "__main__":
    main()
