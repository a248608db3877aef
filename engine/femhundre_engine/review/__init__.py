"""Judges a decision by what its player could know. docs/playing/review.md gives the method."""
