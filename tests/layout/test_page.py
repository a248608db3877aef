"""In the page, a feature is a folder."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

from femhundre_web.files import STATIC

SCRIPTS = STATIC / "js"


def imports_by_folder():
    """A script at the top counts as a folder. Imports of types and imports on demand count too."""
    imports = defaultdict(set)
    for script in SCRIPTS.rglob("*.js"):
        folder = script.relative_to(SCRIPTS).parts[0]
        for path in re.findall(r'(?:from |import\(?\s*)"(\.[^"]+)"', script.read_text("utf-8")):
            imported = (script.parent / path).resolve().relative_to(SCRIPTS.resolve())
            imports[folder] |= {imported.parts[0]} - {folder}
    return imports


def test_only_the_list_of_features_names_seasons_outside_their_folder():
    naming = {
        file.relative_to(STATIC).as_posix()
        for file in STATIC.rglob("*.*")
        if SCRIPTS / "seasons" not in file.parents
        and re.search(rb"season|sesong", file.read_bytes(), re.IGNORECASE)
    }
    assert naming == {"js/features.js"}


def test_no_folders_import_each_other_in_a_cycle_and_core_imports_no_feature():
    imports = imports_by_folder()
    order = list(TopologicalSorter(imports).static_order())  # Its CycleError names the folders.
    assert (order[0], imports["core"], order[-1]) == ("core", set(), "main.js")
