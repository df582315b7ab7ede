"""The paper's own networks: Theorem 2.6, Riemann sums, and a recipe for each theorem."""
