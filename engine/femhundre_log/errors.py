"""The error for a log that cannot be read as a game."""


class LogError(ValueError):
    """The events do not make up a game. The text never names a card that may still be hidden."""
