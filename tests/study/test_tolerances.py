import numpy as np
import pytest

from transportnn.errors import InputError
from transportnn.study.tolerances import as_option, tolerances


def test_a_range_has_two_values_to_a_decade_and_keeps_its_ends():
    values = tolerances("1e-1..1e-4")
    assert values[::2] == (1e-1, 1e-2, 1e-3, 1e-4)
    np.testing.assert_allclose(values, np.geomspace(1e-1, 1e-4, 7), rtol=1e-3)


@pytest.mark.parametrize("given", ["1e-2,0.1", " .1 , 1E-2,0.01", [0.01, 0.1], np.array([0.1, 0.01])])
def test_order_repeats_and_spelling_do_not_matter(given):
    assert tolerances(given) == (0.1, 0.01)


def test_a_range_may_rise():
    assert tolerances("1e-3..1e-1") == tolerances("1e-1..1e-3")


@pytest.mark.parametrize("text", ["0.3", "1e-1..1e-4", "0.25..0.0007", "0.1,0.01,0.001", "5..5"])
def test_the_option_in_a_report_gives_the_same_tolerances(text):
    assert tolerances(as_option(tolerances(text))) == tolerances(text)


@pytest.mark.parametrize(
    "given",
    [
        "0",
        "-1e-3",
        "nan",
        "inf",
        "1e-999",
        "",
        "tiny",
        "0,01",
        "1e-1..",
        "1..0",
        "1...001",
        "1..1e-300",
        [],
        None,
    ],
)
def test_bad_tolerances_are_refused(given):
    with pytest.raises(InputError):
        tolerances(given)
