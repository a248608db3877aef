"""Series of games between bots, played in the engine alone."""
