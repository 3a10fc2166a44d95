"""The people of a whole video, put together from what the tracker saw of them in each chunk."""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...features.errors import SigntrellisError
from ...features.io.archive import read_arrays, write_arrays
from ...features.recording import Landmarks, Recording
from ...features.tracker.config import TrackerConfig
from ...features.tracker.presence import Presence, company_note, place_names, takes_part
from ...features.tracker.subject import Side

if TYPE_CHECKING:
    from ...features.tracker.people import Person

_log = logging.getLogger(__name__)
_CONFIG = TrackerConfig()
_SAME_PLACE = 2.0  # Face widths.


class Sighting(NamedTuple):
    """One person, for as long as the tracker kept hold of them."""

    recording: Recording
    presence: Presence
    until: float
    """When they were last seen. The recording holds their face for a little longer."""


def sightings_of(frames: Iterable[Sequence["Person"]], start: float) -> list[Sighting]:
    """From who was present in each frame. Frames before `start` seconds are left out."""
    seen: dict[Person, list[Landmarks]] = {}
    for present in frames:
        for person in present:
            if person.landmarks.time >= start:
                seen.setdefault(person, []).append(person.landmarks)
    sightings = []
    for person, landmarks in seen.items():
        recording, presence = Recording.from_frames(landmarks), person.presence
        if len(faces := recording.face[np.isfinite(recording.face[:, 0])]):
            x, _, width = np.median(faces, axis=0).tolist()
            presence = replace(presence, x=x, width=width)
        sightings.append(Sighting(recording, presence, person.last_seen))
    return sightings


@dataclass(frozen=True)
class Cast:
    """A recording of each person by their place, all with the same times. The one who signs most is first."""

    people: dict[str, Recording]
    signing: int = 0
    """If there are several, how many of them sign."""

    @classmethod
    def of_one(cls, recording: Recording) -> "Cast":
        """Someone alone is named by their half of the picture."""
        across = np.nansum(recording.face[:, 0]) or np.nansum(recording.hands[:, :, 0, 0])
        return cls({"left" if across < 0 else "right": recording})

    @classmethod
    def gather(cls, sightings: Sequence[Sighting]) -> "Cast":
        """Sightings in one place are one person, and so are people who are never in view together."""
        groups = _merged(_merged([[it] for it in sightings], _SAME_PLACE), math.inf)
        everyone = [_presence(group) for group in groups]
        kept = [n for n, it in enumerate(everyone) if n == 0 or takes_part(it, everyone, _CONFIG)]
        time = np.unique(np.concatenate([it.recording.time for it in sightings]))
        if len(kept) == 1:
            return cls.of_one(_joined(groups[0], time))
        names = place_names([everyone[n] for n in kept])
        people = {name: _joined(groups[n], time) for name, n in zip(names, kept, strict=True)}
        return cls(people, sum(everyone[n].signs(_CONFIG) for n in kept))

    @classmethod
    def load(cls, path: Path) -> "Cast":
        arrays = read_arrays(path, "recording")
        try:
            first = Recording(arrays["time"], arrays["hands"], arrays["face"])
            if "names" not in arrays:
                return cls.of_one(first)
            others = map(partial(Recording, first.time), arrays["other_hands"], arrays["other_faces"])
            return cls(
                dict(zip(arrays["names"].tolist(), [first, *others], strict=True)), int(arrays["signing"])
            )
        except (KeyError, ValueError) as error:
            raise SigntrellisError(f"{path}: is not an entry of the cache. Delete it.") from error

    def save(self, path: Path) -> None:
        """Write the first person's recording, with the others as further arrays."""
        first, *others = self.people.values()
        arrays = {"time": first.time, "hands": first.hands, "face": first.face}
        if others:
            arrays |= {"other_hands": [it.hands for it in others], "other_faces": [it.face for it in others]}
            arrays |= {"names": list(self.people), "signing": self.signing}
        write_arrays(path, arrays)

    def choose(self, person: Side | None, source: str | Path) -> Recording:
        """As `recording_of`, with a warning if the choice was left to us."""
        first = next(iter(self.people))
        if person is None and len(self.people) > 1:
            note = company_note(len(self.people), self.signing, first)
            _log.warning("%s: %s. Choose with --person.", source, note)
        elif person and person not in self.people:
            _log.warning("%s: Only one person was found, so --person %s follows them.", source, person)
        return self.recording_of(person)

    def recording_of(self, person: str | None) -> Recording:
        """That person's, if there is one of that name, or else the first person's."""
        return self.people.get(person or "", next(iter(self.people.values())))

    def left_to_right(self) -> list[tuple[str, Recording]]:
        # "left", "middle" and "right" happen to be in alphabetical order.
        return sorted(self.people.items())


def _merged(groups: list[list[Sighting]], furthest: float) -> list[list[Sighting]]:
    """Each group joins the nearest that has a stronger claim and is never seen with it. Strongest first."""
    merged: list[list[Sighting]] = []
    for group in sorted(groups, key=lambda it: _presence(it).claim(), reverse=True):
        own = _presence(group)
        distances = [math.inf if _coincide(group, it) else _distance(own, _presence(it)) for it in merged]
        if distances and min(distances) < furthest:
            merged[int(np.argmin(distances))] += group
        else:
            merged.append(list(group))
    return sorted(merged, key=lambda it: _presence(it).claim(), reverse=True)


def _coincide(one: list[Sighting], other: list[Sighting]) -> bool:
    return any(a.recording.time[0] <= b.until and b.recording.time[0] <= a.until for a in one for b in other)


def _distance(one: Presence, other: Presence) -> float:
    """In face widths. Someone half as large again counts as one face width away."""
    small, large = sorted(max(it.width, 1e-3) for it in (one, other))
    return abs(one.x - other.x) / large + 2 * (large / small - 1)


def _presence(group: list[Sighting]) -> Presence:
    parts = [it.presence for it in group]
    longest = max(parts, key=lambda it: (it.width > 0, it.stayed))
    return replace(longest, stayed=sum(it.stayed for it in parts), signed=sum(it.signed for it in parts))


def _joined(group: list[Sighting], time: np.ndarray) -> Recording:
    hands, face = np.full((len(time), 2, 21, 3), np.nan), np.full((len(time), 3), np.nan)
    for recording in sorted((it.recording for it in group), key=lambda it: it.time[0]):
        frames = np.searchsorted(time, recording.time)
        hands[frames], face[frames] = recording.hands, recording.face
    return Recording(time, hands, face)
