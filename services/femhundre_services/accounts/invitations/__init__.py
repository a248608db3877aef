"""Invitations to a club that is for members only."""
