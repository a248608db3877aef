"""Where the page's files are installed."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
