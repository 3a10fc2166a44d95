"""The errors that this package raises for callers to tell apart."""


class ImpossibleSequenceError(ValueError):
    """No path through the topology can produce the sequence."""


class GrammarError(ValueError):
    """A grammar or language model that can't be used. The message is one line."""
