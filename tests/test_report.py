import json
from pathlib import Path

import pytest

from privkit import PrivkitError, Report
from tests.helpers import protect

STORED = Path(__file__).with_name("stored")


def test_the_saved_report_is_the_returned_one(photo):
    report = protect([photo, "missing.png"], report="r.json", others="redact+cloak")
    assert Report.load("r.json") == report
    assert [result.status for result in report.results] == ["published", "failed"]


def test_the_report_holds_no_seed(photo):
    protect(photo, report="r.json", others="cloak", seed=987654321)
    assert "987654321" not in Path("r.json").read_text()


def holds(opened, stored):
    """Later releases may add fields."""
    if isinstance(stored, dict):
        return all(holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(opened, stored, strict=True))
    return opened == stored


def test_a_version_1_report_opens_whole():
    stored = json.loads((STORED / "report-v1.json").read_text())
    assert holds(json.loads(Report.load(STORED / "report-v1.json").to_json()), stored)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "cannot read"),
        ("[]", "not a privkit report"),
        ('{"format": "privkit-report", "version": 99}', "Upgrade"),
        ('{"format": "privkit-report", "version": 1}', "cannot read"),
    ],
)
def test_other_files_are_refused(text, message):
    Path("r.json").write_text(text)
    with pytest.raises(PrivkitError, match=message):
        Report.load("r.json")
