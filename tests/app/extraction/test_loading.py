import errno
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import av
import numpy as np
import psutil
import pytest
from drawn_hand import blank, write_video
from running import PATIENCE, Running, until

from signtrellis.app.extraction import batch as loading
from signtrellis.app.extraction import cache as cache_module
from signtrellis.app.extraction import load_recording, load_recordings
from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io.video import read_frames
from signtrellis.features.recording import Recording
from signtrellis.features.tracker.tracker import Tracker


def pushed(path):
    with Tracker() as tracker:
        return Recording.from_frames(filter(None, map(tracker.push, read_frames(path))))


def same(one, other):
    arrays = [(getattr(one, name), getattr(other, name)) for name in ("time", "hands", "face")]
    return all(np.array_equal(*pair, equal_nan=True) for pair in arrays)


def workers(parent=None):
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            found += [child] * any("LokyProcess" in word for word in child.cmdline())
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def expected(clips):
    return [pushed(clip) for clip in clips]


def test_a_batch_comes_in_order_as_pushing_gives_it_and_bad_files_do_not_stop_it(
    clips, expected, tmp_path, capfd
):
    expected[0].save(tmp_path / "saved.npz")
    (tmp_path / "cut.MP4").write_bytes(clips[0].read_bytes()[:2000])
    paths = [
        clips[2],
        tmp_path / "cut.MP4",
        tmp_path / "saved.npz",
        clips[1],
        tmp_path / "gone.mov",
        clips[0],
    ]
    last, cut, saved, middle, gone, first = load_recordings(paths, jobs=2)
    assert all(map(same, [first, middle, last, saved], [*expected, expected[0]]))
    assert "cut.MP4: is truncated" in str(cut)
    assert "gone.mov: no such file" in str(gone)
    assert workers() == []
    assert capfd.readouterr() == ("", "")


def test_a_long_video_is_shared_between_workers_and_joined_without_a_seam(long_video):
    results = load_recordings([long_video], jobs=2)
    joined, whole = next(results), pushed(long_video)
    assert len(workers()) == 2
    results.close()
    assert np.array_equal(joined.time, whole.time)
    assert joined.between(29.9, 30.1).shows_hand
    assert joined.hands[..., :2] == pytest.approx(whole.hands[..., :2], abs=0.03, nan_ok=True)


def test_damage_in_a_late_chunk_is_reported_and_nothing_is_cached(tmp_path, cache):
    path = write_video(tmp_path / "a.mp4", [blank((64, 48))] * 140, fps=2, g="4")
    with av.open(str(path)) as container:
        packet = next(one for one in container.demux() if one.pts * one.time_base >= 62)
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(bytes(packet.size))
    with pytest.raises(SigntrellisError, match=r"a\.mp4: is damaged at 1:01\.5"):
        load_recording(path)
    assert not list(cache.rglob("*.npz"))


def test_the_second_run_tracks_nothing_even_under_another_name(clips, expected, tmp_path, monkeypatch):
    assert same(load_recording(clips[0]), expected[0])
    monkeypatch.delattr(loading, "plan_chunks")
    assert same(load_recording(shutil.copy(clips[0], tmp_path / "renamed.mp4")), expected[0])


def test_the_cache_notices_a_changed_video_of_the_same_size_and_date(clips, expected, tmp_path):
    video = tmp_path / "a.mp4"
    for clip, landmarks in zip(clips[:2], expected, strict=False):
        video.write_bytes(clip.read_bytes().ljust(500_000, b"x"))
        os.utime(video, (1, 1))
        assert same(load_recording(video), landmarks)


def test_the_cache_notices_a_change_to_a_large_video(tmp_path):
    video = tmp_path / "a.mp4"
    with video.open("wb") as file:
        file.truncate(100_000_000)
    entries = {cache_module.entry_for(video)}
    with video.open("r+b") as file:
        file.seek(3_000_000)
        file.write(b"edited")
    os.utime(video, (1, 1))
    assert cache_module.entry_for(video) not in entries


def test_the_cache_notices_a_changed_tracker_setting(clips, tmp_path, monkeypatch):
    copy = shutil.copytree(cache_module.features.__path__[0], tmp_path / "features")
    before = cache_module.entry_for(clips[0])
    monkeypatch.setattr(cache_module.features, "__file__", str(copy / "__init__.py"))
    monkeypatch.setattr(cache_module, "_tracker_digest", cache_module._tracker_digest.__wrapped__)
    assert cache_module.entry_for(clips[0]) == before
    source = copy / "tracker/config.py"
    source.write_text(source.read_text().replace("float = 0.5", "float = 0.05"))
    assert cache_module.entry_for(clips[0]) != before


def test_a_damaged_cache_entry_is_replaced(clips, expected):
    entry = cache_module.entry_for(clips[0])
    expected[1].save(entry)
    entry.write_bytes(entry.read_bytes()[:300])
    assert same(load_recording(clips[0]), expected[0])
    assert same(Recording.load(entry), expected[0])


def test_two_runs_share_one_cache(clips, expected, cache):
    with ThreadPoolExecutor(2) as runs:
        assert all(same(found, expected[0]) for found in runs.map(load_recording, [clips[0]] * 2))
    assert [path for path in cache.rglob("*") if path.is_file()] == [cache_module.entry_for(clips[0])]


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_cache_costs_one_line_and_no_result(
    clips, expected, cache, monkeypatch, capsys, fault
):
    def refuse(_):
        raise OSError(fault, os.strerror(fault))

    monkeypatch.setattr(os, "fsync", refuse)
    assert all(map(same, list(load_recordings(clips[:2])), expected))
    (line,) = capsys.readouterr().err.splitlines()
    assert "SIGNTRELLIS_CACHE" in line
    assert not any(path.is_file() for path in cache.rglob("*"))


def test_a_killed_worker_is_replaced(clips, expected):
    results = load_recordings(clips, jobs=1)
    found = [next(results)]
    (worker,) = workers()
    worker.kill()
    found += results
    assert all(same(*pair) for pair in zip(found, expected, strict=True))


class Fatal:
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (139,)


def test_a_video_that_kills_every_worker_gets_one_line(clips, monkeypatch):
    monkeypatch.setattr(loading, "track_in_worker", Fatal())
    for clip, result in zip(clips[:2], load_recordings(clips[:2], jobs=1), strict=True):
        assert isinstance(result, SigntrellisError)
        assert str(result).startswith(f"{clip}: the process tracking it kept dying")


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_no_process_is_left_behind_and_finished_videos_are_kept(clips, long_video, tmp_path, cache, stop):
    queue = [shutil.copy(long_video, tmp_path / f"{index}.mp4") for index in range(30)]
    with Running("extract", clips[0], *queue, "-o", tmp_path / "out", "--jobs", 2) as command:
        until(cache_module.entry_for(clips[0]).exists)
        started = workers(command.process.pid)
        assert len(started) == 2
        command.process.send_signal(getattr(signal, stop))
        assert command.end() != 0
    until(lambda: all(map(has_ended, started)))
    assert "Traceback" not in command.output
    assert Recording.load(cache_module.entry_for(clips[0])).shows_hand


def test_a_script_that_abandons_a_batch_ends_without_finishing_it(clips, long_video):
    script = """
import sys, psutil
from signtrellis.app.extraction import load_recordings
results = load_recordings([sys.argv[1], *[sys.argv[2]] * 2000], jobs=1)
next(results)
(worker,) = (it for it in psutil.Process().children() if "LokyProcess" in str(it.cmdline()))
print(worker.pid)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, clips[0], long_video], capture_output=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stderr) == (0, b"")
    with suppress(psutil.NoSuchProcess):
        until(lambda: has_ended(psutil.Process(int(done.stdout))))


def test_recordings_and_cached_videos_load_without_mediapipe_or_opencv(clips, expected, tmp_path):
    expected[0].save(tmp_path / "a.npz")
    expected[0].save(cache_module.entry_for(clips[0]))
    script = """
import sys
from signtrellis.app.extraction import load_recordings
lengths = [len(found) for found in load_recordings(sys.argv[1:])]
print(lengths, {"ai_edge_litert", "mediapipe", "cv2"} & sys.modules.keys())
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.npz", clips[0]], text=True)
    assert output == f"{[len(expected[0])] * 2} set()\n"
