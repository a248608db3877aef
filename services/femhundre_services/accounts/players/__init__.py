"""Signing up, and a player's name and token."""
