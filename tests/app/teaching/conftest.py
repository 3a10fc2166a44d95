import pytest
from acted_signs import story
from click.testing import CliRunner

from signtrellis.app.commands import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def teach(cli):
    def lesson(acted, *options, name=None, takes=3, status=0):
        story(*[acted] * takes).save("camera.npz")
        return cli("teach", "-s", "camera.npz", "--no-window", *options, "--", name or acted, status=status)

    return lesson
