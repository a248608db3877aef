"""The fuzzer's seeds and finds, which need no atheris. A target fails on any error but its reader's own."""

import pytest

from tests.fuzz.targets import FINDS, SEEDS, TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_reader_survives_its_seeds_and_their_halves(name):
    for seed in SEEDS[TARGETS[name]]:
        TARGETS[name](seed)
        TARGETS[name](seed[: len(seed) // 2])


@pytest.mark.parametrize("find", sorted(FINDS.glob("*")), ids=lambda path: path.name)
def test_what_the_fuzzer_found_stays_mended(find):
    TARGETS[find.name.partition("-")[0]](find.read_bytes())
