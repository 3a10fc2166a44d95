import errno
import os

import pytest

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io.files import atomic_path, check_outputs

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and modes")


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), SigntrellisError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_fault_while_writing_leaves_the_earlier_file_and_nothing_else(tmp_path, fault, raised):
    (tmp_path / "a").write_text("earlier")
    with pytest.raises(raised), atomic_path(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise fault
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@posix_only
def test_a_link_is_written_through_and_a_private_file_stays_private(tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    with atomic_path(tmp_path / "link") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SigntrellisError, match="a pipe"), atomic_path(tmp_path / "pipe") as scratch:
        scratch.touch()
    assert (tmp_path / "pipe").is_fifo()


@posix_only
@pytest.mark.parametrize("name", ["input", "folder/../input", "missing/../input", "soft", "hard"])
def test_an_input_is_protected_under_all_its_names(tmp_path, name):
    (tmp_path / "input").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "soft").symlink_to("input")
    (tmp_path / "hard").hardlink_to(tmp_path / "input")
    with pytest.raises(SigntrellisError, match="also an input"):
        check_outputs([tmp_path / name], [tmp_path / "input"], overwrite=True)


def test_an_output_that_cannot_be_written_is_refused_beforehand(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SigntrellisError, match="is a folder"):
        check_outputs([tmp_path], [], overwrite=True)
    with pytest.raises(SigntrellisError, match="not a writable folder"):
        check_outputs([tmp_path / "file" / "below"], [], overwrite=True)
