"""Moves elements between any two layouts: for `copy` and `transpose`, and to suit the other kernels."""
