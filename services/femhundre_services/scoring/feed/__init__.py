"""The feed of ended games, for other programs."""
