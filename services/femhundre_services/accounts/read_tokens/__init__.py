"""Tokens with which programs read games and standings, and change nothing."""
