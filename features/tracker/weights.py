"""MediaPipe's networks: fetched once through pip, verified, and kept in the user's cache."""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from ..errors import SigntrellisError
from ..io.files import write_bytes

# The MediaPipe release we run ships no weights. This earlier wheel of Google's does, under Apache-2.0.
_WHEEL = ["--python-version", "3.11", "--platform", "manylinux_2_28_x86_64", "mediapipe==0.10.21"]
_WHEEL_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
# The user's rules for what pip installs don't concern a wheel that is only read, and checked by its hash.
# These override pip's configuration files too, which an empty value would not.
_NO_INSTALL_RULES = {"PIP_CONSTRAINT": os.devnull, "PIP_REQUIREMENT": os.devnull, "PIP_REQUIRE_HASHES": "0"}
PALM = "palm_detection_full.tflite"
HAND = "hand_landmark_full.tflite"
FACE = "face_detection_full_range_sparse.tflite"
NEAR_FACE = "face_detection_short_range.tflite"
POSE = "pose_landmark_full.tflite"
RECROP = "hand_recrop.tflite"
# Any `.tflite` file of the wheel can be added here.
SHA256 = {
    PALM: "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    HAND: "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    FACE: "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    NEAR_FACE: "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    POSE: "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    RECROP: "67d996ce96f9d36fe17d2693022c6da93168026ab2f028f9e2365398d8ac7d5d",
}


def cache_folder() -> Path:
    return Path(os.environ.get("SIGNTRELLIS_CACHE") or platformdirs.user_cache_path("signtrellis", False))


def weights_folder() -> Path:
    return Path(os.environ.get("SIGNTRELLIS_WEIGHTS") or cache_folder() / "weights")


def load_weights() -> dict[str, bytes]:
    """Each network's bytes by file name. Downloads them if any is missing or damaged."""
    folder = weights_folder()
    with suppress(OSError):
        weights = {name: (folder / name).read_bytes() for name in SHA256}
        if all(hashlib.sha256(weights[name]).hexdigest() == digest for name, digest in SHA256.items()):
            return weights
    _check_writable(folder)
    weights = _download(folder)
    # Each file appears whole or not at all, so interrupted and simultaneous runs are harmless.
    for name, content in weights.items():
        write_bytes(folder / name, content)
    return weights


def _check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SigntrellisError(
            f"{folder}: the tracker's weights can't be saved here ({error.strerror}). "
            "Set SIGNTRELLIS_WEIGHTS to a folder you can write to."
        ) from error


def _download(folder: Path) -> dict[str, bytes]:
    print("Fetching the hand tracker's weights (36 MB, only this once)...", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="signtrellis-") as scratch:
        # -P keeps a pip.py in the working folder from being run.
        pip = [sys.executable, "-P", "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        options = ["--no-input", "--disable-pip-version-check", "--retries", "2", "--dest", scratch]
        run = subprocess.run(
            [*pip, *options, *_WHEEL],
            env=os.environ | _NO_INSTALL_RULES,
            capture_output=True,
            text=True,
            errors="replace",
        )
        wheel = next(Path(scratch).glob("*.whl"), None)
        if run.returncode or wheel is None:
            cause = run.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ") or "it was stopped"
            suspect = "the connection" if "connection" in run.stderr.lower() else "`pip config list`"
            raise SigntrellisError(
                f"The tracker's weights could not be fetched (pip: {cause}). Check {suspect} and try "
                f"again, or copy the weights folder of another machine to {folder}."
            )
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != _WHEEL_SHA256:
            raise SigntrellisError(
                f"{wheel.name}: the download is not the file Google published (wrong checksum). "
                "Run `pip cache purge`, check pip's package index and try again."
            )
        with zipfile.ZipFile(wheel) as archive:
            members = {Path(member).name: member for member in archive.namelist()}
            return {name: archive.read(members[name]) for name in SHA256}
