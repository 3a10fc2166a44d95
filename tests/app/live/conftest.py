import pytest
from acted_signs import story, write_clips

from signtrellis import app


@pytest.fixture(scope="session")
def model_file(tmp_path_factory):
    """Knows hello, thanks and yes."""
    folder = tmp_path_factory.mktemp("three")
    app.train(write_clips(folder / "clips")).save(folder / "three.model")
    return folder / "three.model"


@pytest.fixture
def story_file(tmp_path):
    def write(*signs, **options):
        story(*signs, **options).save(tmp_path / "story.npz")
        return tmp_path / "story.npz"

    return write
