"""Networks of Definition 2.1: calculus, evaluation and files."""
