import csv
import json
import re
import shlex

import numpy as np
import pytest
from made_up_studies import DRIFT, contents, transportnn

from transportnn.errors import LimitError
from transportnn.study import run

QUICK = ("--eps", "0.1", "--method", "unrolled", "--jobs", 1)


def studies(folder):
    return {study["method"]: study for study in json.loads((folder / "rates.json").read_bytes())["studies"]}


def test_the_default_methods_are_judged(reports):
    found = studies(reports / "drift")
    assert list(found) == ["paper", "auto", "direct"]
    assert (found["paper"]["theorem"], found["paper"]["predicted"]) == ("4.4", pytest.approx(2 / 3))
    assert found["auto"]["verdict"] == "not-applicable"
    assert all(run["error"] <= run["eps"] for study in found.values() for run in study["runs"])


def test_the_slope_and_the_tables_follow_from_the_runs(reports):
    study = studies(reports / "drift")["paper"]
    logs = -np.log([run["eps"] for run in study["runs"]])
    weights = [run["weights"] for run in study["runs"]]
    assert study["slope"] == pytest.approx(np.polyfit(logs, np.log(weights / (logs + 1)), 1)[0])
    rows = list(csv.DictReader((reports / "drift/paper-k3.csv").read_text().splitlines()))
    assert [int(row["weights"]) for row in rows] == weights
    assert [float(row["rate"]) for row in rows[1:]] == pytest.approx(np.diff(np.log(weights)) / np.diff(logs))


def test_the_pages_link_to_every_file_and_to_no_other(reports):
    linked = {
        page.parent / target
        for page in reports.rglob("*.md")
        for target in re.findall(r"\]\(([^)]+)\)", page.read_text("utf-8"))
    }
    assert linked == set(reports.rglob("[!.]*.*")) - {reports / "README.md"}


def test_the_reports_own_command_reproduces_it_byte_for_byte(reports, tmp_path, monkeypatch):
    (command,) = re.findall("```sh\n(.*)\n```", (reports / "drift/report.md").read_text("utf-8"))
    monkeypatch.chdir(reports / "drift")
    assert transportnn(*shlex.split(command)[1:], "--out", tmp_path, "--jobs", 1).exit_code == 0
    old, new = ({k: v for k, v in contents(out).items() if k.name[0] != "."} for out in (reports, tmp_path))
    assert new == old


def test_the_index_keeps_the_other_problems_and_the_users_readme(drift, tmp_path):
    out, other = tmp_path / "out", tmp_path / "=[red] 5%.yaml"
    other.write_text(f"title: a|b $c$ <b>\n{DRIFT}")
    out.mkdir()
    (out / "README.md").write_text("Mine.")
    summaries = [transportnn("rates", spec, *QUICK, "--out", out).stdout for spec in (other, drift)]
    assert (out / "README.md").read_text() == "Mine."
    index = (out / "README-2.md").read_text("utf-8")
    assert "[drift](drift/report.md)" in index
    assert r"[=\[red\] 5%](%3D%5Bred%5D%205%25/report.md)" in index
    assert summaries[0].startswith("=[red] 5%")
    assert "<b>" not in (out / other.stem / "report.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("fault", "status", "verdict"),
    [(LimitError("Too much."), 0, "not-evaluated"), (MemoryError(), 1, "inconclusive")],
)
def test_a_run_that_is_not_made_is_reported_and_loses_no_other(drift, monkeypatch, fault, status, verdict):
    def build(problem, eps, *arguments, real=run.build, **options):
        if eps < 0.05:
            raise fault
        return real(problem, eps, *arguments, **options)

    monkeypatch.setattr(run, "build", build)
    result = transportnn("rates", drift, *QUICK, "--eps", "0.1,0.01", "--json")
    (study,) = json.loads(result.stdout)["problems"][0]["studies"]
    assert (result.exit_code, study["verdict"]) == (status, verdict)
    assert ([run["eps"] for run in study["runs"]], [gap["eps"] for gap in study["gaps"]]) == ([0.1], [0.01])
    assert "Left out of the fits:\n\n- ε = 10⁻²" in (drift.parent / "reports/drift/report.md").read_text(
        "utf-8"
    )


def test_one_bad_problem_stops_all_before_anything_is_written(drift):
    (drift.parent / "wild.yaml").write_text(DRIFT.replace("speed*(1 + x/2)", "-50*x^2"))
    result = transportnn("rates", drift, "wild.yaml", *QUICK)
    assert result.exit_code == 2
    assert "wild.yaml" in result.stderr
    assert not (drift.parent / "reports").exists()
