"""The starts, turns and endings of all games, for other programs."""
