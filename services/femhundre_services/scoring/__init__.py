"""The scoring service: scoreboards from the games' events, and ratings and statistics from their results."""
