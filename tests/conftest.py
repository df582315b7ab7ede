import pytest

from transportnn import cores


@pytest.fixture(autouse=True)
def all_cores():
    """``--jobs`` holds for the process, so it must not pass from one test to the next."""
    cores.use(None)
