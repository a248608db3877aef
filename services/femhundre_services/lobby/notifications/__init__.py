"""Web Push: tells a player of a turn, a start or an offer while they are not looking."""
