"""Where recognised signs go: live sinks, and transcript files."""

from .sinks import Actor, JsonLines, Sink, TextLines
