"""Reading the text files that users write: manifests, key maps and grammars."""

import logging
from pathlib import Path

import chardet

from ..features.errors import SigntrellisError
from ..features.io.files import kind_of, open_input


def read_text(path: str | Path, kind: str) -> str:
    """The text, in whichever encoding it was saved, with no byte-order mark and with plain line ends.

    `kind` names what the file should be, for messages.
    """
    with open_input(path) as file:
        data = file.read()
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    try:
        text = data.decode(encoding) if encoding else None
    except UnicodeError:
        text = None
    if text is None or "\0" in text or "<ANNOTATION_DOCUMENT" in text[:1000]:
        actual = kind_of(path)
        # A name that promises text says nothing of what is in the file instead.
        found = "not a text file" if actual in (None, "a table", "a text file") else f"{actual}, not a {kind}"
        raise SigntrellisError(f"{path}: is {found}. Give the {kind} as plain text or CSV, in UTF-8.")
    if not text.isascii() and not str(encoding).lower().startswith("utf"):
        # A few accented letters fit several of the old code pages.
        logging.getLogger(__name__).warning(
            "%s: is not UTF-8, so it was read as %s. If letters look wrong, save it as UTF-8.", path, encoding
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")
