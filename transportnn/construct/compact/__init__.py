"""The compact construction: a compiler from formulas to small networks."""
