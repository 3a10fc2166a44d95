"""Sign names: one spelling for each, in sentences and as folder names."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from ...features.errors import SigntrellisError
from ...hmm.lexicon import Lexicon

MAX_NAME_LENGTH = 200
_MAX_FOLDER_BYTES = 255
_SYSTEM_FOLDERS = {
    "__macosx",
    "__pycache__",
    "@eadir",
    "$recycle.bin",
    "system volume information",
    "lost+found",
}
_UNSAFE_IN_FOLDERS = re.compile(
    r'[<>:"/\\|?*%]|^\.|\.(?=(?:model)?$)|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\s*\.|$)).', re.IGNORECASE
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Pasted text brings these along unseen.
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_WORD = re.compile(r'["“]([^"“”]+)["”](?!\S)|(\S+)')


def normalise_sign(text: str) -> str:
    """The name with composed accents and single spaces. Its case is kept."""
    sign = _tidy(text)
    if not sign:
        raise SigntrellisError("A sign's name is empty. Give it a name.")
    if _UNPRINTABLE.search(sign):
        raise SigntrellisError(f"The name {sign!a} has unprintable characters. Rename the sign.")
    if len(sign) > MAX_NAME_LENGTH:
        raise SigntrellisError(
            f"The name '{sign[:20]}...' has over {MAX_NAME_LENGTH} characters. Shorten it."
        )
    return sign


def split_transcript(text: str) -> tuple[str, ...]:
    """The signs of a sentence. Spaces part them, except in quotes: `"thank you" teacher`."""
    return tuple(normalise_sign(quoted or bare) for quoted, bare in _WORD.findall(_tidy(text)))


def join_transcript(signs: Iterable[str]) -> str:
    return " ".join(f'"{sign}"' if " " in sign else sign for sign in signs)


def known_sign(name: str, signs: Collection[str]) -> str:
    """The one of a model's `signs` that a user means by `name`, whose case matters only if it has to."""
    lexicon = Lexicon(signs)
    if sign := lexicon.find(name):
        return sign
    nearest = lexicon.nearest(name)
    advice = f"Did you mean '{nearest}'?" if nearest else "`signtrellis show` lists its signs."
    raise SigntrellisError(f"the model has no sign '{name}'. {advice}")


def sign_folder(sign: str) -> str:
    """A folder name that is safe on every system, and that `folder_sign` reads back as `sign`."""
    folder = _escaped(normalise_sign(sign))
    if len(folder.encode()) > _MAX_FOLDER_BYTES:
        raise SigntrellisError(f"The name '{sign[:20]}...' is too long for a folder. Shorten it.")
    return folder


def folder_sign(folder: str) -> str:
    """The sign that a folder holds. A percent sign that `sign_folder` wouldn't have written is just text."""
    decoded = unquote(folder)
    return normalise_sign(decoded if _escaped(decoded) == folder else folder)


def is_hidden(name: str) -> bool:
    """Whether a file or folder is the system's and not the user's."""
    return name.startswith(".") or name.casefold() in _SYSTEM_FOLDERS


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def _escaped(sign: str) -> str:
    folder = _UNSAFE_IN_FOLDERS.sub(lambda match: f"%{ord(match[0]):02X}", sign)
    return f"%{ord(folder[0]):02X}{folder[1:]}" if is_hidden(folder) else folder
