"""Our sizes and times beside those of the alternatives. Run ``python -m benchmarks --help``."""
