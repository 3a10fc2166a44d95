"""Sign recognition: the Python API and the commands."""
