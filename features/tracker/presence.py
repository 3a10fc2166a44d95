"""What a person has done in view, and from that who matters. Files and live streams share these rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from .config import TrackerConfig


@dataclass
class Presence:
    """Lengths are in picture heights, and times in seconds."""

    x: float = 0.0
    """Of the face, from the picture's centre."""
    width: float = 0.0
    """Of the face. 0 if only the hands were seen."""
    stayed: float = 0.0
    """For how long they stood or sat in one place."""
    signed: float = 0.0
    """For how much of that they moved a raised hand."""

    def signs(self, config: TrackerConfig) -> bool:
        return self.signed >= config.least_signing

    def claim(self) -> tuple[float, float]:
        """The largest is followed: whoever signs most and nearest, or else the nearest who stays."""
        return self.signed * self.width**2, self.stayed * self.width**2


def takes_part(person: Presence, everyone: Sequence[Presence], config: TrackerConfig) -> bool:
    """True for someone who signs, or who stays in the front row. False for passers-by and onlookers."""
    in_front = person.width >= config.same_row * max(other.width for other in everyone)
    stays = person.stayed >= min(config.least_stay, 0.8 * max(other.stayed for other in everyone))
    return person.signs(config) or (in_front and stays)


def place_names(people: Sequence[Presence]) -> list[str]:
    """For each of two or more, "left", "right" or "middle"."""
    between = len(people) - 2
    names = ["left", *("middle" + (f"-{n + 1}" if between > 1 else "") for n in range(between)), "right"]
    order = sorted(range(len(people)), key=lambda index: people[index].x)
    return [names[order.index(index)] for index in range(len(people))]


def company_note(count: int, signing: int, followed: str) -> str:
    """Tells the user that there is someone else."""
    number = {2: "Two", 3: "Three", 4: "Four"}.get(count, count)
    place = f"on the {followed}" if followed in ("left", "right") else "in the middle"
    return f"{number} people {'sign' if signing == count else 'are in view'}. Following the one {place}"
