"""Clips labelled by the folders that they lie in, or by their own names."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from ...features.errors import OnError, SigntrellisError, located, reported_to
from ...features.io.stills import PICTURE_SUFFIXES
from ...hmm.lexicon import folded
from ..messages import counted, listed, printable
from .clip import Clip, SplitName
from .file_names import read_names
from .names import folder_sign
from .paths import CLIP_SUFFIXES, files_under, stem_of, sub_folders
from .reader import Labels, Request
from .sources import clips_under
from .words import are_people, are_signs_first, is_container, is_signer, is_take, share_of_signs, split_of

_log = logging.getLogger(__name__)
ADVICE = (
    "Put clips in a folder for each sign, like DATA/hello/1.mp4, or list them in a CSV with path and sign."
)

Places = dict[Path, tuple[str, ...]]
"""Each clip, with the folders that lead to it."""


def read_folders(data: Path, request: Request) -> Labels:
    """Clips in any arrangement of split, signer and sign folders, or named after their signs."""
    paths = clips_under(data, request.assumed, request.on_error)
    if paths == [data]:
        raise SigntrellisError(f"{data}: is a single clip, with no label. {ADVICE}")
    splits = _by_split(data, {path: path.relative_to(data).parts[:-1] for path in paths})
    clips, layouts = [], []
    for split, places in splits.items():
        try:
            found, layout = _label(data, places, request.on_error)
        except SigntrellisError:
            # A competition's test split has no labels.
            if split in (None, "train") or "train" not in splits:
                raise
            _note(f"{data}: the names in its {split} split hold no signs, so that split is left out.")
            continue
        clips += [clip._replace(split=split) for clip in found]
        layouts.append(f"{{split}}/{layout}" if split else layout)
    return Labels(clips, f"the names, as {' and '.join(dict.fromkeys(layouts))} (--layout changes this)")


def read_sign_folders(data: Path, on_error: OnError) -> list[Clip]:
    """Only the videos and recordings laid out as `data/<sign>/<clip>`, as `teach` keeps them."""
    files = files_under(data, CLIP_SUFFIXES - PICTURE_SUFFIXES - {".npy"}, on_error)
    places = {path: path.relative_to(data).parts[:-1] for path in files}
    return _clips_at(_at_depth(places, 1), 0, None, on_error)


def has_sign_folders(data: Path) -> bool:
    """Whether it plainly has a folder for each sign, so that a list of labels in it is something else."""
    named = (it for it in sub_folders(data) if not (is_container(it.name) or split_of(it.name)))
    signs = [it for it in named if not is_take(it.name) and not is_signer(it.name)]
    suffixes = CLIP_SUFFIXES - PICTURE_SUFFIXES
    return sum(any(file.suffix.lower() in suffixes for file in it.glob("*")) for it in signs) > 1


def _by_split(data: Path, places: Places) -> dict[SplitName | None, Places]:
    """Without the level of folders that names the splits. Among other signs, `train` and `test` are signs."""
    for level in range(max(map(len, places.values()), default=0)):
        below = [it[level:] for it in places.values() if len(it) > level]
        split_named: dict[str, SplitName | None] = {it[0]: split_of(it[0]) for it in below}
        others = [name for name, split in split_named.items() if not split]
        with_folders = {split_named[it[0]] for it in below if len(it) > 1} - {None}
        is_lone_sign = len(split_named) == 1 and not with_folders
        if (
            2 * len(below) <= len(places)
            or is_lone_sign
            or (others and (len(with_folders) < 2 or len(others) > 2))
        ):
            continue
        if outside := len(places) - sum(bool(split_named[it[0]]) for it in below):
            _note(f"{data}: {outside} of its clips lie outside its splits, and are left out.")
        splits: dict[SplitName | None, Places] = defaultdict(dict)
        for path, folders in places.items():
            if len(folders) > level and (split := split_named[folders[level]]):
                inner = folders[level + 1 :]
                # An archive often unpacks into a folder of its own name.
                is_doubled = inner[:1] == (folders[level],)
                splits[split][path] = folders[:level] + (inner[1:] if is_doubled else inner)
        return splits
    return {None: places} if places else {}


def _label(data: Path, places: Places, on_error: OnError) -> tuple[list[Clip], str]:
    """The clips of one split, and their layout as --layout would give it."""
    places = _unwrapped(places)
    loose = [path for path, folders in places.items() if not folders]
    tops = {folders[0] for folders in places.values() if folders}
    if len(tops) < 2 and 2 * len(loose) > len(places):
        if tops:
            _note(f"{data}: the clips in its sub-folder {tops.pop()} are left out. Move them up.")
        return _label_by_name(data, loose, on_error)

    # Each top folder has one vote, so that a pile of discarded takes doesn't decide.
    branches, clips_at = set(places.values()), Counter(map(len, places.values()))
    votes = Counter(min(len(it) for it in branches if it[:1] == (top,)) for top in tops)
    depth = max(votes, key=lambda it: (votes[it], clips_at[it], -it))
    places = _at_depth(places, depth)
    levels = [set(names) for names in zip(*places.values(), strict=True)]
    if len(tops) > 1 and all(map(is_container, tops)):
        raise SigntrellisError(f"{data}: holds several sets of clips: {listed(sorted(tops))}. Name one.")
    sign, signer = _roles(levels, set(places.values()))
    if sign is None or _is_grouping(levels[sign], list(places)):
        clips, name = _label_by_name(data, list(places), on_error)
        if signer is None and sign is not None and not all(map(is_take, levels[sign])):
            signer = sign
        if signer is not None:
            clips = [clip._replace(signer=places[clip.path][signer]) for clip in clips]
        sign = None
    else:
        clips, name = _clips_at(places, sign, signer, on_error), "*"
        if depth == 1:
            _note_empty_folders(next(iter(places)).parent.parent, tops)
    roles = {sign: "{sign}", signer: "{signer}"}
    return clips, "/".join([*(roles.get(level, "*") for level in range(depth)), name])


def _unwrapped(places: Places) -> Places:
    """Without the levels that say nothing: around all the clips, doubled, or named like `videos`."""
    children = defaultdict(set)
    for folders in set(places.values()):
        for level in range(len(folders)):
            children[folders[:level]].add(folders[level])
    places = {
        path: tuple(it for n, it in enumerate(folders) if not n or children[folders[:n]] != {folders[n - 1]})
        for path, folders in places.items()
    }
    while len(tops := {folders[:1] for folders in places.values()}) == 1 and (top := tops.pop()):
        below = {folders[1:2] for folders in places.values()}
        holds_more = () not in below and (len(below) == 1 or not all(is_take(it[0]) for it in below))
        if not (holds_more or is_container(top[0]) or (below == {()} and _name_many_signs(top[0], places))):
            break
        places = {path: folders[1:] for path, folders in places.items()}
    return places


def _name_many_signs(folder: str, places: Places) -> bool:
    """Whether the only folder is not a sign's, since its clips are named after several."""
    signs = Counter(sign for sign, _ in read_names([stem_of(path) for path in places]) or ())
    return (
        len(signs) > 1 and folder not in signs and bool(split_of(folder) or are_signs_first(signs, [folder]))
    )


def _at_depth(places: Places, depth: int) -> Places:
    """Say what lies at another depth: it could be a session, another sign or discarded takes."""
    others = Counter(
        (path.parents[len(folders) - min(depth, len(folders))], len(folders) > depth)
        for path, folders in places.items()
        if folders and len(folders) != depth
    )
    for (folder, deeper), count in list(others.items())[:5]:
        where, advice = ("in sub-folders", "up") if deeper else ("above the other clips", "down")
        _note(f"{folder}: {count} of its clips lie {where}, and are left out. Move them {advice}.")
    if len(others) > 5:
        _note(f"Clips are left out in the same way in {counted(len(others) - 5, 'more folder')}.")
    return {path: folders for path, folders in places.items() if len(folders) == depth}


def _roles(levels: Sequence[set[str]], branches: set[tuple[str, ...]]) -> tuple[int | None, int | None]:
    """Which level of folders names the sign, and which the signer."""
    telling = [n for n, names in enumerate(levels) if not all(map(is_container, names))]
    signer = next((n for n in telling if all(map(is_signer, levels[n]))), None)
    rest = [n for n in telling if n != signer]
    worded = [n for n in rest if not all(map(is_take, levels[n]))]
    if len(worded) < 2:
        numbered = [n for n in rest if all(map(str.isdigit, levels[n]))]
        return next(iter(worded + numbered), None), signer
    outer, inner = worded[-2:]
    pairs = {(it[outer], it[inner]) for it in branches}
    # Outer folders that each have many inner ones of their own are topics.
    are_topics = not _is_crossed(pairs) and len(levels[inner]) > 2 * len(levels[outer])
    sign, other = (
        (outer, inner) if not are_topics and are_signs_first(levels[outer], levels[inner]) else (inner, outer)
    )
    return sign, other if signer is None and _is_crossed(pairs) else signer


def _is_grouping(folders: set[str], paths: Sequence[Path]) -> bool:
    """Whether the folders are people's or sessions', and each holds clips named after the same signs."""
    names = (read_names([stem_of(path) for path in paths]) if len(folders) > 1 else None) or []
    signs = {sign for sign, _ in names}
    if len(signs) < 2 or not set(map(folded, signs)).isdisjoint(map(folded, folders)):
        return False
    pairs = {(path.parent, sign) for path, (sign, _) in zip(paths, names, strict=True)}
    return _is_crossed(pairs) and share_of_signs(signs) >= 0.5 and are_people(folders)


def _is_crossed(pairs: Collection[tuple[object, str]]) -> bool:
    """Whether the same names recur under several folders, as where each signer made each sign."""
    return len(pairs) >= 1.25 * len({inner for _, inner in pairs})


def _label_by_name(data: Path, paths: Sequence[Path], on_error: OnError) -> tuple[list[Clip], str]:
    names = read_names([stem_of(path) for path in paths])
    if names is None:
        examples = listed([path.relative_to(data).as_posix() for path in paths], 2)
        raise SigntrellisError(
            f"{data}: has no labelled clips, as no sign was found in names like {examples}. {ADVICE} "
            'If the names do hold the signs, say where, as in --layout "{sign}_{signer}_*".'
        )
    clips = []
    for path, (sign, signer) in zip(paths, names, strict=True):
        with reported_to(on_error), located(path):
            clips.append(Clip(path, (folder_sign(sign),), signer))
    return clips, "{sign}*{signer}*" if any(signer for _, signer in names) else "{sign}*"


def _clips_at(places: Places, sign: int, signer: int | None, on_error: OnError) -> list[Clip]:
    paths_in = defaultdict(list)
    for path, folders in places.items():
        paths_in[path.parent, folders].append(path)
    clips = []
    for (parent, folders), paths in paths_in.items():
        with reported_to(on_error), located(parent):
            signs, person = (folder_sign(folders[sign]),), None if signer is None else folders[signer]
            clips += [Clip(path, signs, person) for path in paths]
    return clips


def _note_empty_folders(parent: Path, used: set[str]) -> None:
    for folder in sub_folders(parent):
        if folder.name not in used and not split_of(folder.name) and os.access(folder, os.R_OK):
            _note(f"{folder}: holds no videos or recordings, so this sign is left out.")


def _note(text: str) -> None:
    _log.warning("%s", printable(text))
