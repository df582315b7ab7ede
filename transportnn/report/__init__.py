"""Studies as Markdown, figures, CSV, LaTeX and console tables."""
