"""The players' statistics and ratings, and the leaderboard."""
