"""Each game's scoreboard."""
