"""Runs over ε or a constant of the problem, their fits and verdicts, and comparison with a baseline."""
