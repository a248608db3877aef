"""The `femhundre` command: parsing, wiring and printing."""
