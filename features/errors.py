"""The one kind of error that users are meant to read."""


class SigntrellisError(Exception):
    """Something the user can mend. The message is one line: the file, the cause and what to do."""
