"""Assign themes to passages and records, from a codebook or from the clusters."""
