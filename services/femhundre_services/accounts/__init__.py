"""Who the players are, and what they may do. The lobby's replicas serve these features."""
