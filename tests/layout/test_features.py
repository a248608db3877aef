"""On the server, a feature is a folder, and says what becomes of all that it stores.

The `redis_url` fixture checks after every test that each key in Redis belongs to a feature.
"""

import re
from pathlib import Path

import pytest

import femhundre_services
from femhundre_services.features import FEATURES
from femhundre_services.runtime.backup import Backup
from femhundre_services.runtime.feature import Feature
from femhundre_services.scoring.seasons.feature import Seasons
from femhundre_services.scoring.seasons.records import SeasonRecords
from femhundre_services.store.archive.schema import METADATA
from tests.support.features import undeclared

SERVER = Path(femhundre_services.__file__).parent


def unsaid(feature):
    return [topic for topic in ("backup", "personal") if feature.stores and not getattr(feature, topic)]


@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature_that_stores_something_says_how_it_is_backed_up_and_what_it_keeps_about_a_person(feature):
    assert not unsaid(feature)
    assert isinstance(feature.backup, str) or issubclass(feature.backup, Backup)


def test_a_silent_feature_and_a_key_of_no_feature_are_found():
    class Notes(Feature):
        stores = ("fh:{notes}:*",)

    assert unsaid(Notes) == ["backup", "personal"]
    keys, others = [SeasonRecords.key], [feature for feature in FEATURES if feature is not Seasons]
    assert (undeclared(keys), undeclared(keys, others)) == ([], keys)


def test_every_table_of_the_archive_belongs_to_a_feature():
    assert METADATA.tables
    assert not undeclared(METADATA.tables)


def test_every_folder_with_a_feature_is_in_the_list_once():
    in_folders = [
        file.relative_to(SERVER.parent).with_suffix("").parts for file in SERVER.rglob("feature.py")
    ]
    listed = [tuple(feature.__module__.split(".")) for feature in (Feature, *FEATURES)]
    assert sorted(in_folders) == sorted(listed)


def test_only_the_list_of_features_and_the_entry_point_name_seasons_outside_their_folder():
    naming = {
        file.relative_to(SERVER).as_posix()
        for file in (*SERVER.rglob("*.py"), *SERVER.rglob("*.lua"))
        if SERVER / "scoring/seasons" not in file.parents and re.search("(?i)season", file.read_text("utf-8"))
    }
    assert naming == {"features.py", "cli/main.py"}
