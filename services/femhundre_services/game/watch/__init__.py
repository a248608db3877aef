"""What viewers are sent: updates, views and a game's past."""
