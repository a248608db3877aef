"""The commands that need only a file."""
