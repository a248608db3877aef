"""Moving ended games from Redis to the archive."""
