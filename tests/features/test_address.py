import pytest
from calling import call

from signtrellis.features.io.address import StreamAddress, is_address


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://ana:secret@camera.local:554/stream1", "rtsp://camera.local:554/stream1"),
        ("RTSP://ana:my@secret@camera.local", "rtsp://camera.local"),
        ("http://[::1]:8080/video.cgi?user=ana&pwd=secret", "http://[::1]:8080/video.cgi"),
        ("rtsp://camera.local/user=ana_password=secret_channel=1.sdp", "rtsp://camera.local/"),
    ],
)
def test_an_address_is_shown_without_its_secrets(url, shown):
    address = StreamAddress(url)
    assert str(address) == repr(address) == shown
    assert address.url == url.replace("RTSP", "rtsp")


@pytest.mark.parametrize("path", ["C://videos/a.mp4", "rtsp.mp4", "my clips/http://a"])
def test_a_path_is_no_address(path):
    assert not is_address(path)


@pytest.mark.parametrize(
    "line",
    [
        "live --source rtsp://ana:secret/1@127.0.0.1/video",
        "live --source rtsp://ana:12#secret@127.0.0.1/video",
        "live --source rtsp://ana:secret",
        "live --source ftp://ana:secret@127.0.0.1/video",
        "teach wave --source http://ana:secret@[::1/video",
    ],
)
def test_an_address_that_cannot_be_read_is_not_repeated(line):
    said = call(line, status=1).output
    assert "address can't be read" in said
    assert "secret" not in said


@pytest.mark.parametrize(("command", "status"), [("live", 2), ("classify --model dgs", 1)])
def test_an_address_in_the_wrong_place_loses_its_password(command, status):
    said = call(f"{command} rtsp://ana:secret@127.0.0.1/video?pwd=secret", status=status).output
    assert "127.0.0.1" in said
    assert "secret" not in said
