"""Apart from the window, so that catching it loads no pygame."""

from ...features.errors import SigntrellisError


class NoDisplayError(SigntrellisError):
    """There is no screen to open a window on."""
