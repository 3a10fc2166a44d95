"""One message for a fault that many files share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ...features.errors import OnError, SigntrellisError, raise_error
from ..messages import listed

_MOST_APART = 3  # Files with one fault that still get a line each.


class SharedFault(SigntrellisError):
    """The fault of `count` inputs."""

    def __init__(self, message: str, count: int = 1) -> None:
        super().__init__(message)
        self.count = count


def merged(lines: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Lines of the form "place: cause", with many of one cause as one. Each comes with its count."""
    by_cause = defaultdict(list)
    for line in lines:
        place, colon, cause = line.partition(": ")
        by_cause[colon + cause].append(place)
    for cause, places in by_cause.items():
        if cause and len(places) > _MOST_APART:
            yield listed(places, _MOST_APART) + cause, len(places)
        else:
            yield from ((place + cause, 1) for place in places)


@contextmanager
def merging(on_error: OnError) -> Iterator[OnError]:
    """Yield an `OnError` whose errors reach `on_error`, merged, when the block ends."""
    if on_error is raise_error:
        yield on_error
        return
    errors: list[SigntrellisError] = []
    try:
        yield errors.append
    finally:
        for line, count in merged(map(str, errors)):
            on_error(SharedFault(line, count))
