"""The errors that users are meant to read."""


class SigntrellisError(Exception):
    """Something the user can fix. The message is one line: the file, the cause and what to do."""


class ArgumentError(SigntrellisError, ValueError):
    """A function of the API was given a value that it can't use."""
