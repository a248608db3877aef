"""Handing a table's or a queue's players over to their new game."""
