"""Where recognised signs go: live sinks, and transcript files."""

from .keys import KeyPresses
from .sinks import JsonLines, Osc, Sink, TextLines
