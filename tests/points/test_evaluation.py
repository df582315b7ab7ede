"""Point files as spreadsheets save them give the clean file's values, or a message with the row."""

import csv
import io

import numpy as np
import pytest
from small_networks import drift_network, drift_solution, from_dense

from transportnn.errors import InputError
from transportnn.points import csv_file, npy_file
from transportnn.points.evaluation import evaluate_file

CLEAN = "t,x,c\n0,1,1000\n0.75,1.5,1.125\n1,-0.5,20\n"
POINTS = np.array([[0, 1, 1000], [0.75, 1.5, 1.125], [1, -0.5, 20]])
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(params=["one block", "many blocks"])
def evaluate(request, tmp_path, monkeypatch):
    if request.param == "many blocks":
        monkeypatch.setattr(csv_file, "_BLOCK", 3)

    def evaluate(content, network=None, **options):
        source, target = tmp_path / "points.csv", tmp_path / "values.csv"
        source.write_bytes(content if isinstance(content, bytes) else content.encode())
        count = evaluate_file(network or drift_network(), source, target, **options)
        header, *rows = csv.reader(io.StringIO(target.read_bytes().decode()))
        assert count == len(rows)
        return {name: [row[column] for row in rows] for column, name in enumerate(header)}

    return evaluate


EQUIVALENT = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old macintosh": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quotes": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "quoted decimal commas": '"' + SEMICOLONS.replace(";", '","').replace("\n", '"\n"')[:-1],
    "spaces": CLEAN.replace(",", " , "),
    "numpy.savetxt": "# " + CLEAN.replace(",", " "),
    "order and case": "C,T,X\n1e3,0,+1\n1.125,.75,1.5\n20,1,−0.5\n",
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title rows": "sep=;\nRun 7, with x at rest\n" + SEMICOLONS,
    "separators at the ends": CLEAN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("content", EQUIVALENT.values(), ids=EQUIVALENT)
def test_equivalent_files_give_the_same_points_and_values(evaluate, content):
    columns = {name.lower(): cells for name, cells in evaluate(content).items()}
    np.testing.assert_array_equal(np.array([columns[name] for name in "txc"], float).T, POINTS)
    np.testing.assert_allclose(np.array(columns["u"], float), drift_solution(*POINTS.T), rtol=1e-15)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "Add a header with t, x, c"),
        ("0,1,2\n", "Add a header"),
        ("t,xx,c\n0,1,2\n", 'no column is named "x". Did you mean "xx"'),
        ("t,x,c,x\n0,1,2,1\n", 'row 1: two columns are named "x"'),
        ("Title\n" + CLEAN + "\n0,3,0\n", r"row 7: x = 3\.0 is outside .*--allow-outside"),
        (CLEAN + "0,,1\n", "row 5: x is empty"),
        (CLEAN + "0,1\n", "row 5: c is empty"),
        (CLEAN + "0,#N/A,1\n", 'row 5: x is "#N/A"'),
        (CLEAN + "0,NaN,1\n", "row 5: x is nan"),
        (CLEAN + "0,5,1,2\n", "row 5: there are more cells.* decimal commas"),
        (CLEAN + "0,1,1,,5\n", "row 5: there are more cells"),
        ("t x c\n0   1   1\n", "row 2: there are more cells.* single space"),
        (CLEAN + '0,1,"1,000"\n', 'row 5: c is "1,000", but the decimal mark'),
        (SEMICOLONS + "0;1;1.000,5\n", "row 5: c .* no thousands separators"),
        ("t;x;c\n0;1;1.125\n", 'row 2: c is "1.125", which could .*--decimal "."'),
        ("t\tx\tc\n0\t1\t1,125\n", 'row 2: c is "1,125", which could .*--decimal ","'),
        (CLEAN + '0,1,"2\n0,1,2\n', "quotation marks"),
        (CLEAN.encode("utf-16"), "--encoding"),
        ("x" * 2_000_000, "limit"),
    ],
    ids=lambda text: repr(text[-24:]),
)
def test_a_fault_is_named_with_its_row(evaluate, content, message):
    with pytest.raises(InputError, match=rf"points\.csv.*{message}"):
        evaluate(content)


def test_options_settle_what_the_file_leaves_open(evaluate):
    assert evaluate("t\tx\tc\n0\t1\t1,125\n", decimal=",")["c"] == ["1.125"]
    assert evaluate(CLEAN.encode("utf-16"), encoding="utf-16") == evaluate(CLEAN)
    assert evaluate("t,x,c\n0,3,0\n", allow_outside=True)["u"] == ["3.0"]


def test_other_columns_keep_their_text_and_earlier_values_make_way(evaluate):
    columns = evaluate('id;t;x;c;u\n007;0;1;0;5\n"a,b; ""é""\nc";0;2;0;6\n')
    assert columns["id"] == ["007", 'a,b; "é"\nc']
    assert (columns["u_given"], columns["u"]) == (["5", "6"], ["1.0", "2.0"])
    assert list(evaluate("t,x,c,u_given,u\n0,1,0,5,6\n"))[3:] == ["u_given", "u_given_2", "u"]


def test_inputs_that_differ_only_in_case_are_told_apart(evaluate):
    network = from_dense([3, 1], np.array([[1.0, 10, 0]]), np.zeros(1), {"inputs": ["t", "T", "u"]})
    assert evaluate("T,t,u\n1,2,0\n", network)["u_network"] == ["12.0"]
    with pytest.raises(InputError, match='no column is named "t"'):
        evaluate("T,u\n1,0\n", network)


def test_a_header_alone_gives_a_header_alone(evaluate):
    assert evaluate("t,x,c") == {"t": [], "x": [], "c": [], "u": []}


def test_a_fault_in_a_late_row_leaves_the_earlier_output(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_file, "_BLOCK", 3)
    (tmp_path / "points.csv").write_text(CLEAN + "9,9,9\n")
    (tmp_path / "values.csv").write_text("earlier")
    with pytest.raises(InputError):
        evaluate_file(drift_network(), tmp_path / "points.csv", tmp_path / "values.csv")
    assert (tmp_path / "values.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    "points", [POINTS, np.asfortranarray(POINTS), POINTS.astype(">f4"), np.tile(POINTS, (40, 1)), POINTS[:0]]
)
def test_arrays_come_back_with_a_column_of_values(tmp_path, monkeypatch, points):
    monkeypatch.setattr(npy_file, "_BLOCK", 21)
    np.save(tmp_path / "points.npy", points)
    for target in ("values.npy", "values.csv"):
        evaluate_file(drift_network(), tmp_path / "points.npy", tmp_path / target)
    expected = np.column_stack([points, drift_network()(points)])
    np.testing.assert_array_equal(np.load(tmp_path / "values.npy"), expected)
    header, *rows = csv.reader((tmp_path / "values.csv").read_text().splitlines())
    assert header == ["t", "x", "c", "u"]
    np.testing.assert_array_equal(np.array(rows, float).reshape(-1, 4), expected)


@pytest.mark.parametrize(
    ("array", "lost", "message"),
    [
        (POINTS[:, :2], 0, r"\(m, 3\)"),
        (POINTS.astype(complex), 0, "real numbers"),
        (POINTS.astype(object), 0, "not a .npy array of numbers"),
        (POINTS, 8, "truncated"),
        (POINTS * 2, 0, r"row 1 \(counting from 0\): t = 1\.5"),
    ],
)
def test_a_wrong_array_is_refused(tmp_path, array, lost, message):
    path = tmp_path / "points.npy"
    np.save(path, array)
    path.write_bytes(path.read_bytes()[: -lost or None])
    with pytest.raises(InputError, match=message):
        evaluate_file(drift_network(), path, None)
