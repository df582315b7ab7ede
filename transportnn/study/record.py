"""What a study found, and its form as ``rates.json``. The classes here are that file's schema."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from transportnn.construct.paper.claim import Claim
from transportnn.errors import InputError
from transportnn.files import reading
from transportnn.study.fit import Fit

RATES_FILE = "rates.json"
REPORT_FILE = "report.md"
SWEEP_PAGE = "sweep.md"

Schema = TypeVar("Schema")
Verdict = Literal["confirmed", "violated", "inconclusive", "not-applicable", "not-evaluated"]
Positive = Annotated[float, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(ge=0)]


@dataclass(frozen=True)
class Run:
    """One network's size and measured error."""

    eps: Positive
    weights: int
    layers: int
    neurons: int
    error: float
    method: str
    """The construction that was used, never ``auto``."""
    point: tuple[float, ...]
    """Where the largest difference was found."""
    samples: dict[str, int] = field(repr=False)
    standard_error: float | None = None
    upper: float | None = None
    """An ``L^p`` estimate with its sampling error allowed for."""
    step: float | None = None
    """The factor by which one more step of ``N`` multiplies the weights of ``paper`` or ``direct``."""
    details: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def met(self) -> bool:
        """Whether the measured error is within the tolerance."""
        return (self.upper or self.error) <= self.eps

    @property
    def unfit(self) -> str | None:
        """Why this run stays out of the fits, or ``None`` if it is in them."""
        if not self.met:
            return "The network missed its tolerance."
        return "The zero network already meets the tolerance." if self.weights == 0 else None


@dataclass(frozen=True)
class Gap:
    """A run that gave no network, or, with no ``eps``, the ladders of `Study.orders`."""

    eps: float | None
    cause: Literal["limit", "missed", "refused", "failed"]
    """A limit of the method; a tolerance out of reach; input that cannot be used; or a crash."""
    reason: str

    @property
    def is_fault(self) -> bool:
        """Whether the gap says nothing of the construction: the run should have been made."""
        return self.cause in ("refused", "failed")


@dataclass(frozen=True)
class Study:
    """One method on one problem, over a range of tolerances."""

    method: str
    """The one that was asked for, so it may be ``auto``."""
    smoothness: Annotated[int, msgspec.Meta(ge=1)]
    theorem: str | None
    predicted: float | None
    """The theorem's exponent of ``1/ε``."""
    slope: float | None
    """Of ``ln(W / (ln(1/ε) + 1))`` against ``ln(1/ε)``, by least squares."""
    interval: tuple[float, float] | None
    """The slope's 95% interval."""
    verdict: Verdict
    reason: str
    claim: Claim
    plain_fit: Fit | None
    """Of ``ln W`` against ``ln(1/ε)``."""
    polylog_fit: Fit | None
    """Of ``ln W`` against ``ln ln(1/ε)``, for the compact methods."""
    runs: tuple[Run, ...]
    gaps: tuple[Gap, ...]
    orders: tuple[dict[str, Any], ...] = field(repr=False)
    """The order of convergence in ``N`` of each use of Theorem 2.6."""

    @property
    def fitted(self) -> list[Run]:
        """The runs that the fits use."""
        return [run for run in self.runs if run.unfit is None]

    @property
    def refusal(self) -> str | None:
        """What a run found wrong with the input, if one did."""
        return next((gap.reason for gap in self.gaps if gap.cause == "refused"), None)

    @property
    def failed(self) -> bool:
        """Whether a theorem or tolerance was violated, or a run that should have been made was not."""
        return self.verdict == "violated" or any(gap.is_fault for gap in self.gaps)


@dataclass(frozen=True)
class Record:
    """Every study of one problem, with all that is needed to run them again."""

    format: Literal[1]
    problem: str
    version: str
    seed: Count
    eps: Annotated[tuple[Positive, ...], msgspec.Meta(min_length=1)]
    settings: dict[str, str]
    """What ``--set`` gave. The document already has these values."""
    document: dict[str, Any]
    studies: Annotated[tuple[Study, ...], msgspec.Meta(min_length=1)]


def as_data(value: object) -> Any:
    """A record, or any part of one, as dictionaries, lists and numbers."""
    return msgspec.to_builtins(value, enc_hook=lambda number: number.tolist())  # NumPy's.


def as_json(value: object) -> bytes:
    """A record, or any part of one, as the content of a file."""
    return msgspec.json.format(msgspec.json.encode(as_data(value)), indent=2) + b"\n"


def read_json(path: Path, schema: type[Schema]) -> Schema:
    """The content of ``path``, checked against ``schema``."""
    with reading(path):
        content = path.read_bytes()
    try:
        return msgspec.json.decode(content, type=schema)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: the file is damaged, or not of this format: {error}.") from None
