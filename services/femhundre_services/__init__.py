"""The Fem hundre services and the `femhundre` command. Nothing in this package is a public Python API."""

__all__: list[str] = []
