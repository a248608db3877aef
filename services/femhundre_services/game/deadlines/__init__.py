"""Clocks, and all else that the server does unasked."""
