import io
import json
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from small_networks import drift_network, random_network

from transportnn.errors import InputError, LimitError
from transportnn.network import file
from transportnn.network.file import load_network


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "drift.npz"
    drift_network().save(path)
    return path


def test_a_network_comes_back_weight_for_weight(tmp_path):
    network = replace(random_network([3, 7, 5, 1], seed=0), meta={"problem": "ω | test"})
    network.save(tmp_path / "any.name")
    loaded = load_network(tmp_path / "any.name")
    for name in ("layer_sizes", "data", "indices", "indptr", "bias"):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(network, name))
    assert loaded.meta == network.meta


def test_plain_numpy_reads_the_file(saved):
    with np.load(saved, allow_pickle=False) as arrays:
        assert set(arrays) == {"format", "layer_sizes", "data", "indices", "indptr", "bias", "meta"}
        assert arrays["format"] == 1
        assert json.loads(str(arrays["meta"]))["inputs"] == ["t", "x", "c"]


def test_the_bytes_depend_on_the_network_alone(saved):
    again = saved.with_name("again.npz")
    load_network(saved).save(again)
    assert again.read_bytes() == saved.read_bytes()
    with zipfile.ZipFile(saved) as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("format", 2, "newer.* Upgrade"),
        ("format", None, "not a network file"),
        ("bias", None, "needs bias"),
        ("bias", [0.0], "2 rows"),
        ("bias", np.array([None, None]), "not a network file"),
        ("layer_sizes", [3, 2], "N_L = 1"),
        ("layer_sizes", [3, -1, 2, 1], "layer_sizes"),
        ("layer_sizes", [10**6, 1, 1], "limit"),
        ("indices", [0, 3, 2, 3], "earlier layer"),
        ("indices", [0, 1, 2, 10**12], "earlier layer"),
        ("indices", [-1, 1, 2, 3], "earlier layer"),
        ("indices", [0.0, 1.0, 2.0, 3.0], "integers"),
        ("indptr", [0, 5, 4], "indptr"),
        ("indptr", [0, 2, 3], "indptr"),
        ("data", [1, 1, np.nan, 1], "not finite"),
        ("meta", "{", "JSON"),
        ("meta", '{"inputs": ["t", "x"]}', "3 different names"),
        ("meta", '{"ranges": [[0, 1], [1, 0], [0, 1]]}', "3 ranges"),
        ("meta", '{"eps": "small"}', "eps"),
    ],
)
def test_an_inconsistent_file_is_refused(saved, name, value, message):
    with np.load(saved) as original:
        arrays = {**original, name: value}
    np.savez(saved, **{name: array for name, array in arrays.items() if array is not None})
    with pytest.raises(InputError, match=rf"drift\.npz: .*{message}"):
        load_network(saved)


def test_a_truncated_file_is_refused(saved):
    content = saved.read_bytes()
    for length in range(0, len(content), 37):
        saved.write_bytes(content[:length])
        with pytest.raises(InputError, match="truncated"):
            load_network(saved)


def test_a_changed_byte_never_changes_the_weights(saved):
    content = saved.read_bytes()
    for position in range(0, len(content), 7):
        saved.write_bytes(content[:position] + bytes([content[position] ^ 0x55]) + content[position + 1 :])
        with suppress(InputError):
            np.testing.assert_array_equal(load_network(saved).data, drift_network().data)


def test_an_array_that_claims_terabytes_is_refused(saved):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**13,)})
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("data.npy", header.getvalue())
    with pytest.raises(InputError, match="damaged"):
        load_network(saved)


def test_an_array_past_the_limit_is_refused_before_it_is_unpacked(saved):
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("data.npy", b"")
        archive.getinfo("data.npy").file_size = 16 * file.MAX_ENTRIES
    with pytest.raises(LimitError):
        load_network(saved)


def test_a_network_that_could_not_be_loaded_is_not_saved(tmp_path):
    with pytest.raises(InputError, match="N_L = 1"):
        random_network([2, 3], seed=0).save(tmp_path / "three-outputs.npz")
    assert not list(tmp_path.iterdir())
