"""The part of a report that shows how a theorem's network is made up."""

from collections.abc import Mapping
from typing import Any


def theorem_lines(study: Mapping[str, Any]) -> list[str]:
    """Markdown for one study of ``rates.json``, which has ``orders`` and, in each run, ``details``."""
    return []
