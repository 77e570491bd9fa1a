"""Recognize what earlier releases wrote into tables that are now used as codebooks."""


def is_legacy_parent(parent: str) -> bool:
    """Return whether `parent` is one that findk 0.2 named, and not the user."""
    return parent.endswith(" & related")
