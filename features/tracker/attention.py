"""Whom a live stream follows, judged by the past alone."""

from .config import TrackerConfig
from .people import Person
from .presence import company_note, place_names, takes_part
from .subject import Side


class Attention:
    """Follows the person on one `side`, or with None the one who has signed most of late."""

    def __init__(self, side: Side | None, config: TrackerConfig) -> None:
        self.note: str | None = None
        """While two or more people take part, a sentence that says so."""
        self._side, self._config = side, config
        self._followed: Person | None = None
        self._passed_over: set[Person] = set()
        self._forgotten: dict[Person, float] = {}
        """Of each person's seconds of signing, those too long ago to count."""
        self._time = 0.0

    def choose(self, present: list[Person], time: float) -> Person | None:
        """`present` is nearest first. None while the person on the chosen side is away."""
        fading, self._time = 1 - 0.5 ** (max(time - self._time, 0) / self._config.signing_half_life), time
        self._forgotten = {it: it.presence.signed - (1 - fading) * self._lately(it) for it in present}
        everyone = [person.presence for person in present]
        cast = [
            it for it in present if it is self._followed or takes_part(it.presence, everyone, self._config)
        ]
        self._followed = self._by_side(cast or present) if self._side else self._by_signing(present)
        self.note = None
        if len(cast) > 1 and self._followed in cast and not self._side:
            taking_part = [person.presence for person in cast]
            # At first nobody can be told from a passer-by.
            if all(it.signs(self._config) or it.stayed >= self._config.least_stay for it in taking_part):
                name = place_names(taking_part)[cast.index(self._followed)]
                self.note = company_note(len(cast), sum(it.signs(self._config) for it in taking_part), name)
        return self._followed

    def _by_side(self, cast: list[Person]) -> Person | None:
        outwards = sorted(cast, key=lambda person: person.presence.x, reverse=self._side == "right")
        if len(outwards) > 1:
            self._passed_over = set(outwards[1:])
        # When the chosen person leaves, their neighbour does not become the one on that side.
        return None if outwards[0] in self._passed_over else outwards[0]

    def _by_signing(self, present: list[Person]) -> Person:
        config, followed = self._config, self._followed
        if followed is None or followed not in present:
            return max(present, key=self._claim)
        if present[0].width > config.takeover_ratio * followed.width and not followed.presence.signs(config):
            return present[0]
        rivals = [
            person
            for person in present
            if person.hands.raised
            and (person.width >= config.same_row * followed.width or self._lately(person) > config.least_stay)
        ]
        if followed.last_seen < self._time and not followed.presence.signs(config):
            return max(rivals, key=self._claim, default=followed)
        best = max([followed, *rivals], key=self._claim)
        # Nobody is cut off in the middle of a sign, unless they merely hold a hand up.
        margin = config.interrupting_ratio if followed.hands.raised else 1
        return best if self._claim(best) > margin * self._claim(followed) else followed

    def _lately(self, person: Person) -> float:
        return person.presence.signed - self._forgotten.get(person, 0)

    def _claim(self, person: Person) -> float:
        return self._lately(person) * person.presence.width**2
