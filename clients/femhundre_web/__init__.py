"""The browser table: static files that the gateway serves as they are. It has no public Python API."""

__all__: list[str] = []
