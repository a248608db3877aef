"""Seasons and their standings."""
