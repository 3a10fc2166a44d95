"""WLASL's index (Li et al. 2020): a JSON list of glosses, each with its instances."""

import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

from ...features.errors import SigntrellisError, located, reported_to
from ...features.io.files import open_input
from ...features.io.media import is_video
from ...features.recording import Recording
from ..messages import printable
from ..tables import read_text
from .clip import Clip
from .listed_files import finder_for
from .names import normalise_sign
from .reader import Labels, Request
from .words import stated_split

_FPS = 25  # At which WLASL counts its frames.


class _Instance(NamedTuple):
    clip: Clip
    """Without its path, and with its times in the video as it was downloaded."""
    video_id: str
    youtube_id: str


def is_wlasl_index(path: Path) -> bool:
    with open_input(path) as file:
        return b'"instances"' in file.read(4096).replace(b"\0", b"")


def read_wlasl(index: Path, request: Request) -> Labels:
    """A clip for each instance whose video is there. Many are no longer on the web, so that is no error."""
    instances = _instances(index, request)
    by_id = finder_for(index, [it.video_id for it in instances])
    downloads = finder_for(index, [it.youtube_id for it in instances if it.youtube_id])
    clips = []
    for clip, video_id, youtube_id in instances:
        if by_id.has_clip(video_id):
            clip = clip._replace(path=by_id.find_clip(video_id))
            clips.append(clip._replace(start=None, end=None) if _is_cut_already(clip) else clip)
        elif youtube_id and downloads.has_clip(youtube_id):
            clips.append(clip._replace(path=downloads.find_clip(youtube_id)))
    if instances and not clips:
        raise SigntrellisError(
            f"{index}: no video of it was found. Put them beside it, as videos/{instances[0].video_id}.mp4."
        )
    if missing := len(instances) - len(clips):
        note = f"{index}: {missing:,} of its {len(instances):,} videos are not there, and are left out."
        logging.getLogger(__name__).warning("%s", printable(note))
    return Labels(clips, f"{index.name}, read as a WLASL index")


def _instances(index: Path, request: Request) -> list[_Instance]:
    try:
        entries = json.loads(read_text(index, "WLASL index"))
        listed = [(entry["gloss"], instance) for entry in entries for instance in entry["instances"]]
    except json.JSONDecodeError as error:
        raise SigntrellisError(
            f"{index}, line {error.lineno}: is not valid JSON. Download it again."
        ) from error
    except (KeyError, TypeError, RecursionError) as error:
        raise SigntrellisError(
            f"{index}: is not a list of 'gloss' and 'instances', as WLASL_v0.3.json is. "
            "Give that file, or a CSV with path and sign."
        ) from error
    instances = []
    for gloss, fields in listed:
        with reported_to(request.on_error), located(f"{index}, gloss '{gloss}'"):
            try:
                instances.append(_instance(gloss, fields))
            except (KeyError, TypeError, ValueError, ArithmeticError, AttributeError) as error:
                raise SigntrellisError(
                    "an instance has no gloss or 'video_id', or frames that are not numbers. Correct it."
                ) from error
    return instances


def _instance(gloss: Any, fields: dict[str, Any]) -> _Instance:
    if gloss is None or fields["video_id"] is None:
        raise ValueError
    # Frames count from 1, and an end of -1 is the video's last.
    first, last = (int(fields.get(name) or 0) for name in ("frame_start", "frame_end"))
    fps = float(fields.get("fps") or _FPS)
    start, end = (first - 1) / fps if first > 1 else None, last / fps if last > max(first, 1) else None
    signer, url = fields.get("signer_id"), str(fields.get("url") or "")
    signs, split = (normalise_sign(str(gloss)),), stated_split(str(fields.get("split") or ""))
    clip = Clip(Path(), signs, None if signer is None else str(signer), start, end, split=split)
    video_id = fields["video_id"]
    name = f"{video_id:05}" if isinstance(video_id, int) else str(video_id)
    return _Instance(clip, name, url[-11:] if "youtu" in url else "")


def _is_cut_already(clip: Clip) -> bool:
    """WLASL's own script cuts the videos to their frames, but other downloaders keep them whole."""
    if clip.start is None and clip.end is None:
        return False
    try:
        if is_video(clip.path):
            from ...features.io.video import Video

            with Video(clip.path) as video:
                duration = video.stated_duration
        else:
            duration = Recording.load(clip.path).from_start().time[-1]
    except SigntrellisError:
        return True  # It is reported when it is loaded.
    start = clip.start or 0
    return duration <= (start if clip.end is None else clip.end - start / 2)
