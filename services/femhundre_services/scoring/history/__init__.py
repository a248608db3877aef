"""The lists of ended and live games."""
