"""What a user's name for a model means: a taught folder, a model file or a starter."""

from pathlib import Path

from ..recognition.model import Model
from ..recognition.model_file import load_model, model_path
from .folder import TakeFolder


def open_model(name: str | Path) -> Model:
    """The named model. A taught folder is learned again first, if its model is out of date."""
    folder = TakeFolder.named(name)
    return folder.model() if folder else load_model(name)


def locate_model(name: str | Path) -> Path:
    """The file that `open_model` reads. In a taught folder it may be out of date, or not exist yet."""
    folder = TakeFolder.named(name)
    return folder.model_file if folder else model_path(name)
