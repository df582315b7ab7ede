"""What every construction returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from transportnn.arrays import Function
from transportnn.measure.measurement import Measurement
from transportnn.network.network import Network


@dataclass(frozen=True, eq=False)
class Result:
    """A constructed network with its size and its measured error."""

    method: str
    """The construction that was used, never ``auto``."""
    eps: float
    weights: int
    layers: int
    neurons: int
    measurement: Measurement
    """Taken on points that the construction never saw."""
    function: Function
    """The network's realisation, which exists even where the network is too large to write out."""
    network: Network | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """JSON-ready facts about how the network was made, for reports."""

    @property
    def error(self) -> float:
        """The measured error, in the problem's norm."""
        return self.measurement.error
