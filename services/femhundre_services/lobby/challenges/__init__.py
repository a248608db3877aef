"""Challenges from one player to another, and blocks against them."""
