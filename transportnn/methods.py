"""The names of the constructions, in a module light enough for ``--help`` to import."""

METHODS = ("auto", "unrolled", "spectral", "paper", "direct")
