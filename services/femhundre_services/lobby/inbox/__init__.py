"""Tells each player of whatever concerns them."""
