"""Opening the outputs that act, from the options of `live`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from .key_map import KEY_ACTIONS, Binding
from .keys import KeyPresses
from .mqtt import Mqtt
from .osc import Osc, OscStream
from .programs import Programs
from .sinks import Actor


@contextmanager
def open_actors(
    signs: Sequence[str],
    bindings: Mapping[str, Binding],
    map_path: Path | None,
    *,
    osc: str | None,
    osc_stream: str | None,
    mqtt: str | None,
) -> Iterator[list[Actor]]:
    """Only those that are asked for, so a key map that presses no key needs no desktop."""
    actors: list[Actor] = []
    with ExitStack() as stack:

        def add(actor: Actor) -> None:
            actors.append(stack.enter_context(closing(actor)))
            actor.use(signs)
            actor.start()

        if map_path and any(it.action in KEY_ACTIONS for it in bindings.values()):
            add(KeyPresses(bindings, map_path))
        if any(it.action == "run" for it in bindings.values()):
            add(Programs(bindings))
        for kind, address in ((Osc, osc), (OscStream, osc_stream), (Mqtt, mqtt)):
            if address is not None:
                add(kind(address))
        yield actors
