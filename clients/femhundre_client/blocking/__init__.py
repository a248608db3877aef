"""The client without `await`, for scripts and notebooks. Streams and lists are ordinary iterators.

Each class has the methods of its namesake in `femhundre_client`, and runs them on a background thread.
"""

from .classes import Admin, Challenges, Client, Game, Pads, Seat, Tables, Tournaments, play_bot

__all__ = ["Admin", "Challenges", "Client", "Game", "Pads", "Seat", "Tables", "Tournaments", "play_bot"]
