"""Downloading and erasing what is kept about a player."""
