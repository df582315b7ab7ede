"""The failures that a user can meet. Each message is complete without a traceback."""

from typing import Any


class TransportError(Exception):
    """Base of every error that transportnn raises on purpose."""


class InputError(TransportError, ValueError):
    """A file, an option or a problem cannot be used. The command line exits with 2."""


class LimitError(InputError):
    """The job would pass a stated limit of size or counted work."""


class ToleranceError(TransportError):
    """No network met the tolerance. The command line exits with 1."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
        """The `Result` that came closest, if there was one."""
