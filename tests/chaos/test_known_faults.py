import re
from pathlib import Path

TESTS = Path(__file__).parents[1]


def test_each_test_that_the_manual_names_for_a_known_fault_exists():
    named = re.findall(r"`(\S+\.py)::(\w+)`", (TESTS.parent / "docs/internals/faults.md").read_text())
    assert len(named) == 15
    assert [name for file, name in named if f"def {name}(" not in (TESTS / file).read_text()] == []
