"""Everything that is drawn. SDL, through pygame, gives windows, typing and shaped text on every platform."""

import os

# pygame greets on stdout, which is for results.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
