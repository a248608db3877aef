"""Failures that are expected, and so are told rather than traced."""


class OperatorError(Exception):
    """Something that whoever runs the command can put right. The message is one line."""
