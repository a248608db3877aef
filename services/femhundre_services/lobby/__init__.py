"""The lobby: players, tables and the queue."""
