"""The browser table: static files that the gateway serves as they are."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"

__all__ = ["STATIC"]
