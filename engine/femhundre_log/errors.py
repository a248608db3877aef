"""The errors for a log that cannot be read as a game."""


class LogError(ValueError):
    """The events do not make up a game. The text never names a card that may still be hidden."""


class GameNotNamed(LogError):
    """One game was to be read from a backup, and no id was given."""


class UpgradeNeeded(LogError):
    """A newer program wrote the log. The text is safe to show to anyone."""

    def __str__(self) -> str:
        return f"{self.args[0]}: upgrade femhundre"


class LineError(LogError):
    """What is wrong with a file, and on which line, counting from 1."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.line = line
        self.reason = reason

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"
