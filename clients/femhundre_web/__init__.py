"""The browser table: its files, and what joins them for the gateway. It has no public Python API."""

__all__: list[str] = []
