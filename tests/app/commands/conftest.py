import shlex
import shutil

import pytest
from acted_signs import story, write_clips
from calling import call


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    write_clips(folder / "clips")
    story("hello", seed=1).save(folder / "clip.npz")
    story("hello", "thanks", "yes", seed=2).save(folder / "story.npz")
    call(shlex.join(["train", str(folder / "clips"), "-o", str(folder / "my.model")]))
    return folder


@pytest.fixture
def here(prepared, tmp_path, monkeypatch):
    """Work in a folder that holds clips/, clip.npz, story.npz and my.model."""
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
