"""The game service: judges moves, appends them to the log and shows each viewer their part."""
