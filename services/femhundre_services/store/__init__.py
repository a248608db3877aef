"""The logs in Redis, and the connection to it."""
