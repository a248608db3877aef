"""Plays under faults, records what clients saw, and checks that history against the promises."""
