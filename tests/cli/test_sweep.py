import json
import math

import pytest
from made_up_studies import transportnn

from transportnn import load_network


def test_a_sweep_builds_a_network_for_each_value_and_labels_its_estimate(tmp_path):
    options = ("--eps", 0.1, "--method", "unrolled", "--jobs", 1, "--out", tmp_path, "--json")
    result = transportnn("sweep", "random-field", "--set", "D=3,1", *options)
    runs = json.loads(result.stdout)["runs"]
    assert [run["value"] for run in runs] == [1, 3]
    for run in runs:
        network = load_network(run["network"])
        assert (network.layer_sizes[0], network.weights) == (2 + run["value"], run["weights"])
        assert run["error"] <= 0.1
    folder = tmp_path / "random-field-sweep"
    recorded = json.loads((folder / "sweep.json").read_bytes())["runs"]
    # The solution is Lipschitz and ranges over [0, 1], so each input costs a factor 1/ε.
    expected = [d + math.log10(1 + math.log(10)) for d in (3, 5)]
    assert [run["direct_estimate_log10_weights"] for run in recorded] == pytest.approx(expected, abs=0.5)
    assert "direct (estimate)" in (folder / "sweep.md").read_text("utf-8")
    assert "random-field-sweep/sweep.md" in (tmp_path / "README.md").read_text("utf-8")


@pytest.mark.parametrize("settings", [[], ["D=2,x"], ["D=2,"], ["E=1,2"], ["D=1,2", "E=1,2"], ["D=1,-2"]])
def test_bad_values_exit_with_2(settings, tmp_path):
    options = [word for setting in settings for word in ("--set", setting)]
    assert transportnn("sweep", "random-field", *options, "--out", tmp_path).exit_code == 2
