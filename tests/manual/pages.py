"""Finds the pages of the docs, and the code on them."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASE = "ed4de94"
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def pages_in(checkout):
    """Each page's text, by its path."""
    files = [checkout / "README.md", *sorted(checkout.glob("docs/**/*.md"))]
    return {file.relative_to(checkout).as_posix(): file.read_text(encoding="utf-8") for file in files}


def python_blocks(text):
    return [textwrap.dedent(code) for language, code in _BLOCK.findall(text) if language in ("py", "python")]


def code_spans(text):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", _BLOCK.sub("", text))]


def code_lines(text):
    """The code spans, and the lines of every block."""
    blocks = (code.replace("\\\n", " ") for _, code in _BLOCK.findall(text))
    return code_spans(text) + [line for block in blocks for line in block.splitlines()]
