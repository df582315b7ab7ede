"""Problem files, formulas and characteristics."""
