"""The error of any callable against a problem."""
