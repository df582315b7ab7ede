"""``eval``, ``export`` and ``verify``: what they print and write, and how they exit."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from small_networks import DRIFT, drift_network

from transportnn.cli import commands


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drift_network(eps=1e-2, offset=5e-3).save("drift.npz")
    Path("drift.yaml").write_text(json.dumps(DRIFT))
    Path("points.csv").write_text("x;t;c\n1,5;0;0\n")


def run(line):
    return CliRunner().invoke(commands, line.split(), catch_exceptions=False)


def test_eval_prints_the_rows_or_writes_them():
    assert run("eval drift.npz points.csv").stdout == "x,t,c,u\n1.5,0,0,1.505\n"
    assert json.loads(run("eval drift.npz points.csv --out u.csv --json").stdout)["rows"] == 1
    assert Path("u.csv").read_text() == "x,t,c,u\n1.5,0,0,1.505\n"


def test_verify_gives_an_exported_model_an_exit_status_and_a_picture():
    assert run("export drift.npz --out drift.onnx").exit_code == 0
    missed = run("verify drift.yaml drift.onnx --eps 4e-3 --json")
    assert missed.exit_code == 1
    assert json.loads(missed.stdout)["error"] == pytest.approx(5e-3)
    assert Path("drift-error.png").read_bytes().startswith(b"\x89PNG")
    met = run("verify drift.yaml drift.npz --eps 6e-3 --no-picture")
    assert met.exit_code == 0
    assert "0.005 in the sup norm" in met.stdout


def test_export_exits_with_1_where_float32_misses_the_tolerance():
    drift_network(eps=1e-8).save("fine.npz")
    assert run("export fine.npz --out fine.onnx --float32").exit_code == 1
    assert json.loads(run("export drift.npz --out drift.onnx --float32 --json").stdout)["error"] > 5e-3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval missing.npz points.csv", "missing.npz: cannot read"),
        ("eval drift.npz missing.csv", "missing.csv: cannot read"),
        ("eval points.csv drift.npz", "not a network file"),
        ("eval drift.npz points.csv --json", "Give --out"),
        ("eval drift.npz points.csv --encoding hex", "not an encoding"),
        ("eval drift.npz points.csv --out drift.npz", "Use .csv or .npy"),
        ("export drift.npz --out drift.npz", "the network itself"),
        ("export drift.npz", "Missing option '--out'"),  # A guessed name could be that of a user's own model.
        ("verify drift.yaml drift.npz --out drift.npz", "End its name with .png"),
        ("verify drift.yaml drift.npz --out points.csv/error.png", "not a writable folder"),
        ("verify rotation drift.npz", "input dimension"),
        ("verify drift.yaml points.csv", "nor an ONNX model"),
    ],
)
def test_bad_input_exits_with_2_and_prints_only_a_message(line, message):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
