"""ReLU networks for parametric linear transport equations, constructed and measured."""

__version__ = "0.1.0"
