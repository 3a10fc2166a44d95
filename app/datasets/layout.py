"""Clips labelled by a pattern that the user gives, such as `{signer}/{sign}_*`."""

import logging
import re
from pathlib import Path

from ...features.errors import ArgumentError, SigntrellisError, located, reported_to
from ..messages import counted, printable
from .clip import Clip
from .names import folder_sign, normalise_sign
from .paths import CLIP_SUFFIXES, files_under
from .reader import Labels, Request
from .words import stated_split

_FIELDS = {
    "{sign}": "(?P<sign>[^/]+?)",
    "{signer}": "(?P<signer>[^/]+?)",
    "{split}": "(?P<split>[^/]+?)",
    "{frame}": "(?P<frame>[^/]+?)",
    "*": "[^/]*",
}


def read_layout(data: Path, request: Request) -> Labels:
    """The clips whose paths below `data`, with or without their suffix, end as the layout does."""
    pattern, clips, unmatched = _compile(request.layout), {}, []
    for file in files_under(data, CLIP_SUFFIXES, request.on_error):
        relative = file.relative_to(data)
        found = pattern.search(relative.with_suffix("").as_posix()) or pattern.search(relative.as_posix())
        if not found:
            unmatched.append(relative.as_posix())
            continue
        fields = found.groupdict()
        with reported_to(request.on_error), located(file):
            path = file.parent if "frame" in fields else file
            signer = normalise_sign(fields["signer"]) if "signer" in fields else None
            split = stated_split(fields.get("split", ""))
            clip = Clip(path, (folder_sign(fields["sign"]),), signer, split=split)
            if clips.setdefault(path, clip) != clip:
                raise SigntrellisError("shares its folder with another clip's frames. Give each its own.")
    if unmatched:
        problem = f"{data}: --layout doesn't fit {counted(len(unmatched), 'file')}, such as {unmatched[0]}."
        if not clips:
            raise SigntrellisError(f"{problem} Correct it.")
        logging.getLogger(__name__).warning("%s Those are left out.", printable(problem))
    return Labels(list(clips.values()), f"the names, as {request.layout}")


def _compile(layout: object) -> re.Pattern[str]:
    pieces = re.split(r"(\{[^{}]*\}|\*+)", layout.replace("\\", "/")) if isinstance(layout, str) else []
    pieces = ["*" if piece.startswith("*") else piece for piece in pieces]
    fields = [piece for piece in pieces[1::2] if piece != "*"]
    if "{sign}" not in fields or len(set(fields)) < len(fields) or not _FIELDS.keys() >= set(fields):
        raise ArgumentError(
            "A layout needs {sign}, and may have {signer}, {split} and {frame}, each once, and * for any "
            f'text. Write it like "{{signer}}/{{sign}}_*", not {layout!r}.'
        )
    body = "".join(_FIELDS.get(piece) or re.escape(piece) for piece in pieces)
    return re.compile(f"^{body[1:]}$" if body.startswith("/") else f"(?:^|/){body}$")
