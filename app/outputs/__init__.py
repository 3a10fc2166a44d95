"""Where recognised signs go: live sinks, and transcript files."""

from .keys import KeyPresses
from .osc import Osc
from .sinks import JsonLines, Sink, TextLines
from .transcripts import Transcript, write_transcript

__all__ = ["JsonLines", "KeyPresses", "Osc", "Sink", "TextLines", "Transcript", "write_transcript"]
