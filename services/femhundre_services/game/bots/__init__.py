"""The bots' thinking, in worker processes that players share fairly."""
