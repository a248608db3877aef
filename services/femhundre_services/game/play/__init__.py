"""A move's path, from the request to the log."""
