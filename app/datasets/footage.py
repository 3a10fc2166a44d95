"""The clips that a command's inputs stand for. An ELAN file stands for those that it links."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...features.errors import OnError, raise_error, reported_to
from ...features.io.assumed import Assumed
from .eaf import read_eaf
from .elan_videos import Videos
from .sources import expand_inputs

Result = TypeVar("Result")


class Footage(NamedTuple):
    path: Path
    given: Path
    """The ELAN file that links it, or else the same as `path`."""
    origin: int = 0
    """Its millisecond at which the ELAN file's clock starts."""
    camera: str | None = None
    """Its name, if the ELAN file links several."""


def find_footage(
    inputs: Iterable[Path], assumed: Assumed, video: str | None = None, on_error: OnError = raise_error
) -> list[Footage]:
    """In order. `video` is part of the name of the one to use, where an ELAN file links several."""
    found, videos_under = [], cache(partial(Videos, named=video))
    for path in expand_inputs(inputs, on_error, assumed=assumed):
        if path.suffix.lower() != ".eaf":
            found.append(Footage(path, path))
            continue
        with reported_to(on_error):
            document = read_eaf(path)
            linked = videos_under(_corpus_of(path)).all_of(document)
            for number, (clip, origin) in enumerate(linked.items(), 1):
                is_ambiguous = sum(it.stem == clip.stem for it in linked) > 1
                camera = f"{clip.stem}-{number}" if is_ambiguous else clip.stem
                found.append(Footage(clip, path, origin, camera if len(document.links) > 1 else None))
    return found


def _corpus_of(eaf: Path) -> Path:
    """The folder in which moved videos are looked for: `corpus` for `corpus/eaf/1.eaf`."""
    return eaf.parent if eaf.anchor or ".." in eaf.parts else Path(*eaf.parent.parts[:1])


def with_footage(
    footage: Sequence[Footage], results: Iterable[tuple[Path, str | None, Result]]
) -> Iterator[tuple[Footage, str | None, Result]]:
    """Each person's result, with its footage in place of its path. Footage that failed has no results."""
    waiting, current, people = iter(footage), None, set()
    for path, person, result in results:
        if current is None or current.path != path or person in people:
            current, people = next(it for it in waiting if it.path == path), set()
        people.add(person)
        yield current, person, result
