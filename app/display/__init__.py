"""Everything that is drawn. SDL, through pygame, gives windows, typing and shaped text on every platform."""

import os

from ...features.native import native_logs_hidden

# pygame greets on stdout, which is for results.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

# OpenCV bundles an SDL of its own on macOS, which warns of "mysterious crashes" as the second copy loads.
with native_logs_hidden():
    import pygame
