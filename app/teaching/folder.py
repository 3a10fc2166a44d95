"""A folder of takes. The takes and the base are the truth, and the model is learned from them.

    my-signs/hello/<time>.npz   takes, laid out as `train` reads them
    my-signs/.base/             the model that the takes are added to, if any
    my-signs/taught.model       a cache of the result, with its record in .taught.json
    my-signs/.removed/          removed signs, replaced bases and replaced foreign models
    my-signs/.undone/           takes that were undone or removed singly

Nothing here deletes a take.
"""

import filecmp
import logging
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

from ...features.errors import SigntrellisError, raise_error
from ...features.io.files import check_outputs, write_bytes
from ...features.recording import Recording
from ...hmm.lexicon import Lexicon
from ..datasets import Clip, load_clips, read_sign_folders, sign_folder
from ..messages import listed
from ..recognition.model import Model, clip_digest
from ..recognition.model_file import load_model
from ..types import BACKGROUND, TAUGHT_MODEL, Example
from .adoption import adopted_base
from .cache import ModelCache, sources_digest

_RECORDED = "????-??-??_??????_*.npz"
"""The names that `_stamp` gives to takes."""
_log = logging.getLogger(__name__)


class Learned(NamedTuple):
    model: Model | None
    """None if there is no sign to know."""
    notes: list[str]


def _stamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d_%H%M%S_%f")


def _move(paths: Sequence[Path], folder: Path) -> list[Path]:
    """Move files into `folder`, never over others, and remove a folder that they leave empty."""
    moved = []
    for path in paths:
        folder.mkdir(parents=True, exist_ok=True)
        target = folder / path.name
        target = target.with_stem(f"{path.stem}_{_stamp()}") if os.path.lexists(target) else target
        moved.append(path.rename(target))
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    return moved


def _clips_in(folder: Path) -> list[Clip]:
    return read_sign_folders(folder, raise_error) if folder.is_dir() else []


def _takes_in(folder: Path) -> dict[str, list[Path]]:
    takes = defaultdict(list)
    for clip in _clips_in(folder):
        takes[clip.signs[0]].append(clip.path)
    return dict(takes)


def _load(clips: Sequence[Clip]) -> tuple[list[Example], list[SigntrellisError]]:
    failures: list[SigntrellisError] = []
    return [example for _, example in load_clips(clips, progress=False, on_error=failures.append)], failures


def learn(takes: Sequence[Example], base: Model | None, failures: Sequence[SigntrellisError] = ()) -> Learned:
    """Add the takes to `base`. `failures` of other takes become notes, or the error if no sign is left."""
    from ..recognition.training import train_model  # Opening an up-to-date folder does without it.

    if base is None and all(take.signs == (BACKGROUND,) for take in takes):
        if failures:
            raise failures[0]
        return Learned(None, [])
    new = [take for take in takes if not (base and take.signs[0] in base.learned_from(take.recording))]
    model, notes = train_model(new, base=base)
    return Learned(model, [*map(str, failures), *notes])


class TakeFolder:
    """The takes, the base and the model in the folder at `path`, which need not exist yet."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._cache = ModelCache(path)
        self.model_file = self._cache.file
        self.removed = path / ".removed"
        self._undone = path / ".undone"
        self._base = path / ".base"
        self._original = self._base / "original.model"
        self._edited = self._base / "edited.model"
        """The base, once it differs from the model that teaching started from."""

    @classmethod
    def named(cls, name: str | Path) -> Self | None:
        """The taught folder that `name` means, by its own path or that of its model.

        Other folders are never learned or written to, even if they hold clips or a file of that name.
        """
        path = Path(name)
        folder = cls(path.parent if path.name == TAUGHT_MODEL and not os.path.isdir(path) else path)
        if not os.path.isdir(folder.path):
            return None
        has_marks = os.path.exists(folder._cache.record) or os.path.exists(folder._base)
        if has_marks or any(folder.path.glob(f"[!.]*/{_RECORDED}")):
            return folder
        return folder if os.path.isfile(path / TAUGHT_MODEL) and folder.takes() else None

    def takes(self) -> dict[str, list[Path]]:
        """The files of each sign."""
        return _takes_in(self.path)

    def withdrawn(self) -> dict[str, list[Path]]:
        """The files of each sign that `withdraw` put aside."""
        return _takes_in(self._undone)

    def load(self, sign: str | None = None) -> dict[Path, Example]:
        """The takes of `sign`, or all takes. Those that can't be read are left for training to report."""
        clips = [clip for clip in _clips_in(self.path) if sign in (None, *clip.signs)]
        return {clip.path: take for clip, take in load_clips(clips, progress=False, on_error=lambda _: None)}

    def base(self) -> Model | None:
        """The model that the takes are added to. A foreign model file counts, as `prepare` will keep it."""
        return self._adopted_base() or self._stored_base()

    def signs(self) -> list[str]:
        base = self.base()
        return sorted({*self.takes(), *(base.signs if base else ())})

    def model(self) -> Model:
        """The model of the takes and the base as they are now. It is saved if the folder allows."""
        clips = _clips_in(self.path)
        if self._cache.sources() == sources_digest(self._base_file(), clips):
            return load_model(self.model_file)
        try:
            model, notes = self.retrain()
            model = model and load_model(self.model_file)  # The file's precision, as on every later run.
        except (SigntrellisError, OSError):
            takes, failures = _load(clips)
            model, notes = learn(takes, self.base(), failures)
            notes.append(f"{self.path}: can't be written, so its takes are learned again each time.")
        if model is None:
            raise SigntrellisError(f"{self.path}: holds no signs. Teach one with `signtrellis teach hello`.")
        for note in notes:
            _log.warning("%s", note)
        return model

    def retrain(self) -> Learned:
        """Learn the model afresh and save it."""
        self.prepare()
        clips = _clips_in(self.path)
        sources = sources_digest(self._base_file(), clips)
        takes, failures = _load(clips)
        learned = learn(takes, self._stored_base(), failures)
        if learned.model:
            # A model that lacks a take is never up to date, so the take is tried and named again.
            digests = [clip_digest(take.recording) for take in takes]
            self._cache.store(learned.model, "" if failures else sources, digests)
        else:
            self._put_model_aside()
        return learned

    def check_writable(self) -> None:
        check_outputs([self.model_file], [], overwrite=True)

    def prepare(self) -> None:
        """Call this before any change. It moves what only a foreign model file knows into the base."""
        self.check_writable()
        if adopted := self._adopted_base():
            lost_signs = self._back_up_base(adopted)
            adopted.save(self._edited)
            if lost_signs:
                self._original.unlink(missing_ok=True)
        if self._cache.is_foreign():
            self._put_model_aside()

    def holds(self, model_file: Path) -> bool:
        """Whether that model is the folder's own, or its base, under any name."""
        if model_file.resolve() == self.model_file.resolve():
            return True
        known = [file for file in (self.model_file, self._original) if file.exists()]
        return model_file.exists() and any(filecmp.cmp(model_file, file, shallow=False) for file in known)

    def start_from(self, model_file: Path) -> None:
        """Add the takes to a copy of this model from now on. The copy stays in the folder."""
        if self.holds(model_file):
            return
        self.prepare()
        other = TakeFolder.named(model_file)
        model = other.model() if other else load_model(model_file)
        self._back_up_base(model)
        self._edited.unlink(missing_ok=True)
        if other:
            model.save(self._original)
        else:
            write_bytes(self._original, model_file.read_bytes())

    def add(self, sign: str, recording: Recording) -> Path:
        """Save a take, and return its file."""
        self.prepare()
        path = self.path / sign_folder(sign) / f"{_stamp()}.npz"
        recording.save(path)
        return path

    def withdraw(self, take: Path) -> Path | None:
        """Put a take aside, and return where it is kept. None if it was gone already."""
        return _move([take], self._undone / take.parent.name)[0] if take.exists() else None

    def bring_back(self, withdrawn: Path) -> Path:
        """Make a withdrawn file a take again, and return that."""
        return _move([withdrawn], self.path / withdrawn.parent.name)[0]

    def withdraw_latest(self) -> tuple[str, Path]:
        """Undo the last take that was recorded here. Returns its sign, and where it is kept."""
        recorded = [clip for clip in _clips_in(self.path) if clip.path.match(_RECORDED)]
        if not recorded:
            raise SigntrellisError(f"{self.path}: holds no take that `teach` recorded, so nothing is undone.")
        latest = max(recorded, key=lambda clip: clip.path.name)
        return latest.signs[0], self.withdraw(latest.path) or latest.path

    def rename(self, old: str, new: str) -> None:
        """Rename a sign, in the takes and in the base."""
        self.require(old)
        if Lexicon(set(self.signs()) - {old}).find(new):
            raise SigntrellisError(f"{self.path}: already has the sign '{new}'. Choose another name.")
        target = self.path / sign_folder(new)
        if (base := self.base()) and old in base.signs:
            base.renamed(old, new).save(self._edited)
        for folder in {take.parent for take in self.takes().get(old, [])}:
            # Where the file system ignores case, the two may be one folder.
            if target.exists() and not target.samefile(folder):
                _move(list(folder.iterdir()), target)
            else:
                folder.rename(target)
        _move(self.withdrawn().get(old, []), self._undone / sign_folder(new))

    def remove(self, sign: str) -> int:
        """Remove a sign from the base, and put its takes aside. Returns how many."""
        self.require(sign)
        base = self.base()
        if base and base.signs == (sign,):
            self._base.rename(self._aside(".base"))
        elif base and sign in base.signs:
            base.without(sign).save(self._edited)
        takes = self.takes().get(sign, [])
        _move(takes, self.removed / sign_folder(sign))
        return len(takes)

    def restore(self, sign: str) -> None:
        """Bring back the takes of a removed sign."""
        takes = _takes_in(self.removed).get(sign)
        if not takes:
            advice = "For a single take, add --take N." if sign in self.withdrawn() else "Check the name."
            raise SigntrellisError(f"{self.removed}: holds no takes of '{sign}'. {advice}")
        _move(takes, self.path / sign_folder(sign))

    def require(self, *signs: str) -> None:
        """Raise a `SigntrellisError` unless the folder has all these signs."""
        known = self.signs()
        if missing := [repr(sign) for sign in signs if sign not in known]:
            raise SigntrellisError(
                f"{self.path}: has no sign {listed(missing)}. `signtrellis signs` lists them."
            )

    def _base_file(self) -> Path | None:
        return next((file for file in (self._edited, self._original) if file.exists()), None)

    def _stored_base(self) -> Model | None:
        return load_model(file) if (file := self._base_file()) else None

    def _adopted_base(self) -> Model | None:
        if not self._cache.is_foreign():
            return None
        base, clips = self._stored_base(), _clips_in(self.path)
        try:
            foreign = load_model(self.model_file)
        except SigntrellisError as error:
            if not base and not clips:
                raise
            _log.warning("%s Meanwhile, only the folder's takes and base are used.", error)
            return None
        return adopted_base(foreign, base, _load(clips)[0], self._cache.takes())

    def _back_up_base(self, successor: Model) -> list[str]:
        """Copy the base aside, and name its signs that the folder will no longer know."""
        if not (base := self._stored_base()):
            return []
        backup = shutil.copytree(self._base, self._aside(".base"))
        if lost := sorted(set(base.signs) - {*successor.signs, *self.takes()}):
            _log.warning("The new base lacks %s. The old base is kept in %s", listed(lost, 5), backup)
        return lost

    def _put_model_aside(self) -> None:
        if self.model_file.exists():
            self.model_file.rename(self._aside("taught", ".model"))

    def _aside(self, name: str, suffix: str = "") -> Path:
        self.removed.mkdir(exist_ok=True)
        return self.removed / f"{name}_{_stamp()}{suffix}"
