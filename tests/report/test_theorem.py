from made_up_studies import runs

from transportnn.report.theorem import theorem_section


def run(eps, weights, a_priori):
    parts = [
        {"name": "u0", "budget": eps / 2, "error": 0.0, "N": None, "weights": 20},
        {"name": "X(0)", "budget": eps / 8, "error": eps / 10, "N": 25, "weights": weights * 99 // 100},
    ]
    details = {"parts": parts, "slots": weights, "a_priori_log10_weights": a_priori}
    return runs(eps=eps, weights=weights, details=details)[0]


def test_the_finest_run_is_shown_part_by_part_and_the_a_priori_size_is_called_an_estimate():
    orders = [{"part": "X(0)", "nominal": 3, "order": 2.97, "exact": False}]
    lines = "\n".join(theorem_section([run(0.1, 10**6, 28.9), run(0.001, 10**9, 31.7)], orders)).splitlines()
    assert "| u0 | 5.00×10⁻⁴ | 0 | – | – | – | under 0.1% |" in lines
    assert "| X(0) | 1.25×10⁻⁴ | 1.00×10⁻⁴ | 25 | 3 | 2.97 | 99.0% |" in lines
    assert "| 10⁻³ | 1.00×10⁹ | 10³² |" in lines
    assert any("estimated" in line for line in lines)


def test_what_was_not_found_is_not_shown():
    assert theorem_section([], []) == []
    text = "\n".join(theorem_section([run(0.1, 10**6, None)], []))
    assert "priori" not in text
    assert "order" not in text
