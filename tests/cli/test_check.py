import json
import shutil

import pytest
from made_up_studies import DRIFT, contents, transportnn


@pytest.fixture
def baseline(reports, drift):
    """A copy of the reports in the working folder, with only the compact study."""
    path = shutil.copytree(reports, drift.parent / "reports") / "drift/rates.json"
    record = json.loads(path.read_bytes())
    record["studies"] = [study for study in record["studies"] if study["method"] == "auto"]
    path.write_text(json.dumps(record))
    return path


def check(*arguments):
    return transportnn("check", "--jobs", 1, *arguments)


def test_a_fresh_report_passes_and_no_file_changes(reports):
    before = contents(reports)
    result = check("--reports", reports, "--json")
    assert (result.exit_code, json.loads(result.stdout)["passed"]) == (0, True)
    assert contents(reports) == before


@pytest.mark.parametrize(
    ("edit", "status", "shown"),
    [
        (lambda study: study.update(verdict="confirmed"), 1, "verdict – confirmed not-applicable"),
        (lambda study: study.update(slope=9.5), 1, "slope – 9.5"),
        (lambda study: study["runs"][0].update(weights=3), 1, "weights 10⁻¹ 3"),
        (lambda study: study["runs"][0].update(weights=10**6), 0, "refresh"),
    ],
)
def test_a_difference_shows_old_beside_new(baseline, edit, status, shown):
    record = json.loads(baseline.read_bytes())
    edit(record["studies"][0])
    baseline.write_text(json.dumps(record))
    result = check("drift")
    assert result.exit_code == status
    assert shown in " ".join(result.stdout.split())


def test_a_problem_file_is_checked_as_it_now_stands(baseline, drift):
    drift.write_text(DRIFT.replace("1 + x/2", "2 + sin(3*x)"))
    result = check(drift)
    assert result.exit_code == 1
    assert "has changed" in result.stdout


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: shutil.rmtree(path.parents[1]),
        lambda path: path.write_bytes(path.read_bytes()[:100]),
        lambda path: path.write_bytes(path.read_bytes().replace(b'"format": 1', b'"format": 2')),
        lambda path: path.write_bytes(path.read_bytes().replace(b'"auto"', b'"magic"')),
        lambda path: path.write_text(json.dumps(json.loads(path.read_bytes()) | {"studies": []})),
        lambda path: path.write_text(json.dumps(json.loads(path.read_bytes()) | {"document": {}})),
    ],
)
def test_a_missing_or_unreadable_baseline_is_an_error(baseline, damage):
    damage(baseline)
    assert check().exit_code == 2


def test_a_problem_without_a_baseline_is_an_error(baseline):
    assert check("rotation").exit_code == 2
