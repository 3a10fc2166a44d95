"""A folder's `taught.model` as a cache: a record beside it says what it was learned from."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ...features.io.files import atomic_path, open_input, write_bytes
from ..datasets import Clip
from ..recognition import container, pretrained
from ..recognition.config import DEFAULT_TRAINING
from ..recognition.model import Model
from ..types import TAUGHT_MODEL


def recogniser_identity() -> list[object]:
    """All that shapes a taught model, apart from its takes and base. A change relearns every folder."""
    files = [pretrained.ENCODER, pretrained.WEIGHTS, pretrained.PRIOR]
    formats = version("signtrellis"), container.VERSION, container.FEATURES
    return [*formats, repr(DEFAULT_TRAINING), *map(_file_digest, files)]


def sources_digest(base_file: Path | None, takes: Sequence[Clip]) -> str:
    """Changes with the recogniser, the base, or any take's sign or content."""
    base = base_file and _file_digest(base_file)
    # A take that can't be opened counts as a change here, and is reported when it is loaded.
    labelled = [(take.signs, os.access(take.path, os.R_OK) and _file_digest(take.path)) for take in takes]
    return hashlib.sha256(json.dumps([recogniser_identity(), base, labelled]).encode()).hexdigest()


class ModelCache:
    """The model file in `folder`, and its record."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / TAUGHT_MODEL
        self.record = folder / ".taught.json"

    def sources(self) -> str | None:
        """The `sources_digest` that the file was stored with. None if it is missing or foreign."""
        return self._read()[0].get(_file_digest(self.file)) if self.file.is_file() else None

    def is_foreign(self) -> bool:
        """Whether the file was written by something else, such as `train` or release 0.1.0."""
        return self.file.is_file() and self.sources() is None

    def takes(self) -> Counter[str]:
        """The `clip_digest` of each take that the last stored model was learned from."""
        return Counter(self._read()[1])

    def store(self, model: Model, sources: str, takes: list[str]) -> None:
        """Replace the file. While that happens the record names both models, in case the process dies."""
        with atomic_path(self.file) as scratch:
            model.save(scratch)
            entry = {_file_digest(scratch): sources}
            self._write(self._read()[0] | entry, takes)
        self._write(entry, takes)

    def _read(self) -> tuple[dict[str, str], list[str]]:
        try:
            record = json.loads(self.record.read_bytes())
            return dict(record["models"]), list(map(str, record["takes"]))
        except (OSError, ValueError, KeyError, TypeError):  # Without a record, the file is foreign.
            return {}, []

    def _write(self, models: dict[str, str], takes: list[str]) -> None:
        write_bytes(self.record, json.dumps({"models": models, "takes": takes}, indent=1).encode())


def _file_digest(path: Path) -> str:
    with open_input(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
