"""Describe the clusters to a reader: top terms, names, examples and explanations."""
