import re
from pathlib import Path

from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.telemetry import metrics

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "hosting/settings.md").read_text()


def test_the_manual_gives_every_setting_with_its_default():
    listed = dict(re.findall(r"^\| `([A-Z_]+)` \| ([^|]*?) ?\|", MANUAL, re.M))
    defaults = {name.upper(): field.default for name, field in Settings.model_fields.items()}
    assert listed.keys() == defaults.keys()
    numbers = {name: value for name, value in defaults.items() if type(value) in (int, float)}
    assert {name: float(listed[name].replace(",", "")) for name in numbers} == numbers


def test_the_manual_names_every_metric():
    names = [metric.describe()[0].name for name, metric in vars(metrics).items() if name.isupper()]
    assert names
    assert [name for name in names if f"`{name}" not in (DOCS / "hosting/monitoring.md").read_text()] == []
