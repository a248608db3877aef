"""Whether the club is open, or for members only."""
