"""One entry to every construction."""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from transportnn.construct.result import Result
from transportnn.errors import InputError, ToleranceError
from transportnn.measure.admissible import check_problem
from transportnn.methods import METHODS
from transportnn.problem.problem import Problem


def build(
    problem: Problem,
    eps: float = 1e-3,
    method: str = "auto",
    smoothness: int = 3,
    seed: int = 0,
    *,
    write_out: bool = True,
) -> Result:
    """Construct a network whose measured error on ``problem`` is at most ``eps``.

    ``smoothness`` is the paper's ``k``, for ``paper`` and ``direct``. Their networks are written
    out only if ``write_out`` is set and they are small enough. A miss raises `ToleranceError`.
    """
    if method not in METHODS:
        raise InputError(f'There is no method "{method}". Choose from {", ".join(METHODS)}.')
    if smoothness < 1:
        raise InputError(f"The smoothness must be at least 1, not {smoothness}.")
    check_problem(problem, eps)
    # BLAS rounds differently on another number of threads, and results must not depend on the cores.
    with threadpool_limits(1, "blas"):
        if method in ("paper", "direct"):
            from transportnn.construct.paper.build import build_direct, build_paper

            construct = build_paper if method == "paper" else build_direct
            result = construct(problem, eps, smoothness, seed, write_out=write_out)
        else:
            from transportnn.construct.compact.build import build_compact

            result = build_compact(problem, eps, method, seed)
    if not result.measurement.meets(eps):
        raise ToleranceError(
            f"{problem.place('')}: {result.method} missed the tolerance {eps:g}. Its error is "
            f"{result.error:.3g}, largest at {problem.describe(result.measurement.point)}.",
            result,
        )
    if result.network is None:
        return result
    meta = {
        "inputs": list(problem.inputs),
        "ranges": [
            list(bounds) for bounds in zip(problem.lower.tolist(), problem.upper.tolist(), strict=True)
        ],
        "problem": problem.name,
        "method": result.method,
        "eps": eps,
        "error": result.error,
        "norm": problem.norm,
        "document": problem.document,
    }
    return replace(result, network=replace(result.network, meta=meta))
