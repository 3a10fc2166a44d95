"""Rendering a template that extends `page.html`."""

import base64
import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from ...features.io.files import open_input, write_bytes
from ..messages import clock, counted, printable
from .reel import Reel

_HERE = Path(__file__).parent


def is_page(kind: str, path: Path) -> bool:
    """Whether `write_page` made this file, as a page of this kind."""
    with open_input(path) as file:
        start = file.read(4096)
    return start.lstrip().startswith(b"<!DOCTYPE html>") and f": signtrellis {kind}</title>".encode() in start


def write_page(path: Path, template: Path, kind: str, title: str, reel: Reel, **values: Any) -> None:
    """Write the page. Every value is escaped, and the browser is told to run no script but the player."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _HERE]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    script = (_HERE / "player.js").read_text(encoding="utf-8")
    page = environment.get_template(template.name).render(
        kind=kind,
        title=title,
        reel=reel,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        clock=clock,
        counted=counted,
        version=version("signtrellis"),
        **values,
    )
    write_bytes(path, page.encode(errors="backslashreplace"))
