"""Recordings from files of any kind: videos are tracked in parallel, and only once."""

from .batch import load_cast, load_casts, load_recording, load_recordings
