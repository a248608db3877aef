"""What can go wrong below the API."""


class OperatorError(Exception):
    """A failure that whoever runs the command can mend. Its text is the one line that they see."""


class StoreUnavailable(Exception):
    """Redis did not answer, or cannot take the request now. A write may or may not have happened."""


class ArchiveUnavailable(StoreUnavailable):
    """The archive did not answer, or is the wrong one. Live games do not need it."""


class RequestIdReused(Exception):
    """A log has a request with that id and another body."""
