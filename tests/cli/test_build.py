import json
import subprocess
import sys

import pytest
from made_up_studies import DRIFT, transportnn

from transportnn import load_network


def built(spec, out, *options):
    result = transportnn("build", spec, "--eps", 0.01, "--out", out, "--json", *options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_the_json_describes_the_saved_network(drift, tmp_path):
    record = built(drift, tmp_path)
    network = load_network(record["network"])
    assert (record["weights"], record["layers"], record["neurons"]) == (
        network.weights,
        network.layers,
        network.neurons,
    )
    assert record["error"] <= record["eps"] == 0.01
    assert record["method"] in ("unrolled", "spectral")


def test_a_network_replaces_only_that_of_the_same_problem(drift, tmp_path):
    out, namesake = tmp_path / "out", tmp_path / "other/drift.yaml"
    for folder in (out, namesake.parent):
        folder.mkdir()
    namesake.write_text(DRIFT.replace("0.5", "0.25"))
    (out / "drift.npz").write_bytes(b"the user's")
    paths = [built(spec, out)["network"] for spec in (drift, namesake, drift)]
    assert paths == [str(out / f"drift-{number}.npz") for number in (2, 3, 2)]
    assert (out / "drift.npz").read_bytes() == b"the user's"


@pytest.mark.parametrize(
    "options",
    [
        ("--eps", "0"),
        ("--eps", "1e-1..1e-2"),
        ("--eps", "1e-300"),
        ("--set", "speed"),
        ("--out", "drift.yaml/x"),
    ],
)
def test_bad_options_exit_with_2_and_print_no_result(drift, options):
    result = transportnn("build", drift, "--json", *options)
    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.parametrize(
    ("arguments", "absent"), [(["--help"], "numpy"), (["build", "drift.yaml", "--eps", "0.1"], "matplotlib")]
)
def test_a_command_loads_no_library_that_it_does_not_need(drift, arguments, absent):
    command = [sys.executable, "-X", "importtime", "-m", "transportnn", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports
    assert absent not in imports
