import pytest
from made_up_studies import DRIFT, transportnn


@pytest.fixture
def drift(tmp_path, monkeypatch):
    """The file of a small problem, in an otherwise empty working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "drift.yaml").write_text(DRIFT)
    return tmp_path / "drift.yaml"


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    """The reports of that problem with the default methods. Tests only read them."""
    folder = tmp_path_factory.mktemp("study")
    (folder / "drift.yaml").write_text(DRIFT)
    result = transportnn("rates", folder / "drift.yaml", "--eps", "1e-1..1e-2", "--out", folder / "reports")
    assert result.exit_code == 0, result.stderr
    return folder / "reports"
