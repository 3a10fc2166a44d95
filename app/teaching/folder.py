"""A folder of takes, with the model that was learned from them.

    my-signs/hello/<time>.npz   takes, laid out as `train` reads them
    my-signs/taught.model       always learned afresh from the base and all the takes
    my-signs/.base/             the model that teaching started from, if any
    my-signs/.removed/          removed signs and replaced bases
    my-signs/.undone/           undone takes

Nothing here deletes a take.
"""

import filecmp
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from ...features.errors import SigntrellisError, raise_error
from ...features.io.files import atomic_path, check_outputs
from ...features.recording import Recording
from ...hmm.lexicon import Lexicon
from ..datasets import Clip, load_clips, sign_folder
from ..datasets.folders import read_sign_folders
from ..recognition.model import Model
from ..recognition.model_file import load_model
from ..recognition.training import Training, train_model
from ..types import BACKGROUND, TAUGHT_MODEL, Example


def _stamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d_%H%M%S_%f")


def _move(path: Path, folder: Path) -> None:
    """Move a file into `folder`, never over another, and tidy away the folder it leaves empty."""
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / path.name
    path.rename(target.with_stem(f"{path.stem}_{_stamp()}") if os.path.lexists(target) else target)
    if not any(path.parent.iterdir()):
        path.parent.rmdir()


def _clips_in(folder: Path) -> list[Clip]:
    return read_sign_folders(folder, raise_error) if folder.is_dir() else []


def _takes_in(folder: Path) -> dict[str, list[Path]]:
    takes = defaultdict(list)
    for clip in _clips_in(folder):
        takes[clip.signs[0]].append(clip.path)
    return dict(takes)


def learn(examples: Sequence[Example], base: Model | None) -> Training | None:
    """None if there is no sign to know."""
    if base is not None and not examples:
        return Training(base, [])
    if base is None and all(example.signs == (BACKGROUND,) for example in examples):
        return None
    return train_model(examples, base=base)


class TakeFolder:
    def __init__(self, folder: Path) -> None:
        self.path = folder
        self.model_file = folder / TAUGHT_MODEL
        self.removed = folder / ".removed"
        self._base = folder / ".base"
        self._original = self._base / "original.model"
        self._edited = self._base / "edited.model"
        """The original, after its signs were renamed or removed."""

    def takes(self) -> dict[str, list[Path]]:
        return _takes_in(self.path)

    def base(self) -> Model | None:
        file = self._edited if self._edited.exists() else self._original
        return load_model(file) if file.exists() else None

    def signs(self) -> list[str]:
        base = self.base()
        return sorted({*self.takes(), *(base.signs if base else ())})

    @property
    def is_new(self) -> bool:
        return not (self.model_file.exists() or self._original.exists() or self.takes())

    def prepare(self) -> None:
        """Call this before any change. Refuses a folder that can't be written."""
        check_outputs([self.model_file], [], overwrite=True)
        if self.model_file.exists() and not self._original.exists() and not self.takes():
            # A model that came without its takes would be lost by learning afresh.
            self._copy_base(self.model_file)

    def holds(self, model_file: Path) -> bool:
        """Whether that model is the folder's own, or its base, under any name."""
        known = [file for file in (self.model_file, self._original) if file.exists()]
        return any(filecmp.cmp(model_file, file, shallow=False) for file in known)

    def start_from(self, model_file: Path) -> None:
        """Add the takes to a copy of this model from now on. The copy stays in the folder."""
        if self.holds(model_file):
            return
        load_model(model_file)
        self._put_base_aside()
        self._copy_base(model_file)

    def add(self, sign: str, recording: Recording) -> Path:
        path = self.path / sign_folder(sign) / f"{_stamp()}.npz"
        recording.save(path)
        return path

    def withdraw(self, take: Path) -> None:
        if take.exists():
            _move(take, self.path / ".undone" / take.parent.name)

    def withdraw_latest(self) -> str:
        """Undo the last take that was recorded here. Returns its sign."""
        recorded = [clip for clip in _clips_in(self.path) if clip.path.match("????-??-??_??????_*.npz")]
        if not recorded:
            raise SigntrellisError(f"{self.path}: holds no take that `teach` recorded, so nothing is undone.")
        latest = max(recorded, key=lambda clip: clip.path.name)
        self.withdraw(latest.path)
        return latest.signs[0]

    def rename(self, old: str, new: str) -> None:
        self._require(old)
        if Lexicon(set(self.signs()) - {old}).find(new):
            raise SigntrellisError(f"{self.path}: already has the sign '{new}'. Choose another name.")
        target = self.path / sign_folder(new)
        if (base := self.base()) and old in base.signs:
            base.renamed(old, new).save(self._edited)
        for folder in {take.parent for take in self.takes().get(old, [])}:
            # Where the file system ignores case, the two may be one folder.
            if target.exists() and not target.samefile(folder):
                self._move_all(list(folder.iterdir()), target)
            else:
                folder.rename(target)

    def remove(self, sign: str) -> int:
        """Returns how many takes were put aside."""
        self._require(sign)
        base = self.base()
        if base and base.signs == (sign,):
            self._put_base_aside()
        elif base and sign in base.signs:
            base.without(sign).save(self._edited)
        takes = self.takes().get(sign, [])
        self._move_all(takes, self.removed / sign_folder(sign))
        return len(takes)

    def restore(self, sign: str) -> int:
        """Bring back the takes of a removed sign. Returns how many."""
        takes = _takes_in(self.removed).get(sign)
        if not takes:
            raise SigntrellisError(f"{self.removed}: holds no takes of '{sign}'. Check the name.")
        self._move_all(takes, self.path / sign_folder(sign))
        return len(takes)

    def retrain(self) -> Training | None:
        """Learn the model afresh and save it. None if no sign is left."""
        failures: list[SigntrellisError] = []
        loaded = load_clips(_clips_in(self.path), progress=False, on_error=failures.append)
        training = learn([example for _, example in loaded], self.base())
        if training is None:
            if failures:
                raise failures[0]
            self.model_file.unlink(missing_ok=True)
            return None
        training.model.save(self.model_file)
        return Training(training.model, [*map(str, failures), *training.notes])

    def _put_base_aside(self) -> None:
        if self._base.exists():
            self.removed.mkdir(exist_ok=True)
            self._base.rename(self.removed / f".base_{_stamp()}")

    def _copy_base(self, model_file: Path) -> None:
        with atomic_path(self._original) as scratch:
            shutil.copyfile(model_file, scratch)

    def _require(self, sign: str) -> None:
        if sign not in self.signs():
            raise SigntrellisError(f"{self.path}: has no sign '{sign}'. `signtrellis signs` lists them.")

    @staticmethod
    def _move_all(takes: Sequence[Path], folder: Path) -> None:
        for take in takes:
            _move(take, folder)
