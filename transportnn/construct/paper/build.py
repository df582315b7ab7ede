"""Build the network of a theorem's proof, and measure it."""

from transportnn.construct.result import Result
from transportnn.problem.problem import Problem


def build_paper(
    problem: Problem, eps: float, smoothness: int = 3, seed: int = 0, *, write_out: bool = True
) -> Result:
    """The network of the theorem that covers ``problem``.

    ``details`` has ``parts`` (each with ``name``, ``budget``, ``error``, ``N``, ``weights``),
    ``a_priori_log10_weights`` and ``weights_next_step``.
    """
    raise NotImplementedError


def build_direct(
    problem: Problem, eps: float, smoothness: int = 3, seed: int = 0, *, write_out: bool = True
) -> Result:
    """Theorem 2.6 on ``u`` itself."""
    raise NotImplementedError
