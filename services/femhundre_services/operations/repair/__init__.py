"""Rebuilding projections, and setting damaged data aside."""
