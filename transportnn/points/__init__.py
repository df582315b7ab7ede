"""Files of points: read in blocks, evaluated, and written back with the network's values."""
