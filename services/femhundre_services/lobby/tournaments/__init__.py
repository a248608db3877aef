"""Tournaments: heats of games, with seating and standings."""
