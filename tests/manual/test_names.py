"""A Python name is public only if the docs show it."""

import re
from importlib import import_module

import pytest

from tests.manual.pages import ROOT, code_spans, pages_in, python_blocks

PACKAGES = (
    "femhundre_client",
    "femhundre_client.blocking",
    "femhundre_engine",
    "femhundre_log",
    "femhundre_rl",
    "femhundre_web",
)


def names_shown(package):
    """On the pages that name the package: what they import from it, and what a code span names or calls."""
    names, prefix = set(), re.escape(package)
    for text in pages_in(ROOT).values():
        if package in text:
            code = "\n".join(python_blocks(text))
            names.update(*(line.split(", ") for line in re.findall(rf"from {prefix} import (.+)", code)))
            names.update(re.findall(rf"{prefix}\.(\w+)", text))
            names.update(*(re.findall(r"(?:^|[(=])(\w+)(?=[(.]|$)", span) for span in code_spans(text)))
    return names


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_is_shown_in_the_docs(package):
    assert set(import_module(package).__all__) - names_shown(package) == set()
