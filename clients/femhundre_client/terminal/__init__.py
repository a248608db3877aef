"""The table in a terminal, behind `femhundre play` and `femhundre watch`. Not a public API."""
