"""A network camera's address, which is shown without its secrets. Importing this loads no media library."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from ..errors import SigntrellisError

SCHEMES = ("rtsp", "rtsps", "http", "https", "tcp")
_ANY_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
# A path that was made of an address keeps one of its two slashes.
_IN_TEXT = re.compile(rf"\b((?:{'|'.join(SCHEMES)}):[/\\]+)(?:\S*@)?([^\s?=]*)(?:[?=]\S*)?", re.IGNORECASE)


class StreamAddress:
    """`url` is for connecting only. As text it has no user name, password or parameters."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            # An @ after the host means that a / ? or # in the password has cut the address short.
            usable = parts.hostname and parts.port != 0 and url.count("@") == parts.netloc.count("@")
        except ValueError:
            parts, usable = None, False
        if not parts or not usable or parts.scheme not in SCHEMES:
            raise SigntrellisError(
                "The camera's address can't be read. Write it as rtsp://USER:PASSWORD@HOST:PORT/PATH, or "
                "with http://. In the password and path, write / as %2F, ? as %3F, # as %23 and @ as %40."
            )
        self.url = parts.scheme + url[len(parts.scheme) :]
        # Some cameras take the password in the path, as /user=admin&password=secret.
        path = re.sub(r"[^/]*=.*", "", parts.path)
        self._shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"

    def __repr__(self) -> str:
        return self._shown


LiveSource = int | StreamAddress | Path
"""A camera by its number or its address, or a file."""


def is_address(text: str) -> bool:
    """Whether `text` begins as an address does, rather than as a path."""
    return bool(_ANY_ADDRESS.match(text))


def without_secrets(message: str) -> str:
    """For a message that may repeat an address which was typed in the wrong place."""
    return _IN_TEXT.sub(r"\1\2", message)
