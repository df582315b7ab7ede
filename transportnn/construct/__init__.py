"""From a problem and a tolerance to a network."""
