"""The optional packages that ONNX needs."""

import importlib
from types import ModuleType

from transportnn.errors import InputError


def require(module: str) -> ModuleType:
    """Import one of them, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f'{module} is missing. It comes with the extra "transportnn[onnx]": pip install onnx onnxruntime'
        ) from None
