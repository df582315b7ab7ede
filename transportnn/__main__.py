"""``python -m transportnn``."""

from transportnn.cli import main

main()
