"""Cluster names and keys. A key depends on the members, so a name stays with its cluster."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Mapping

import numpy as np

THEME_SEPARATOR = " | "  # between several themes in one cell
INVISIBLE_PATTERN = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def normalize_name(name: str) -> str:
    """Return `name` in NFC, with single plain spaces and without invisible characters."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE_PATTERN.sub("", name)).split())


def sanitize_line(text: str, max_length: int) -> str:
    """Reduce untrusted `text` to one printable line of at most `max_length` characters.

    It has no theme separator, and no prefix that a spreadsheet would take for a formula.
    """
    joiners = "\u200c\u200d"  # a part of the spelling in Persian and Indic scripts
    printable = "".join(char if char.isprintable() or char in joiners else " " for char in text)
    line = normalize_name(printable.replace("|", "/")).lstrip(f"=+-@ {joiners}")
    return line[:max_length].rstrip()


def get_name_key(name: str) -> str:
    """Return a key for `name` under which differences in case or encoding are ignored."""
    return normalize_name(name.casefold())


def compute_cluster_key(checksums: np.ndarray) -> str:
    """Hash the `checksums` of a cluster's texts, independently of their order and its number."""
    return "c" + hashlib.sha256(np.sort(checksums).tobytes()).hexdigest()[:7]


def check_unused_names(keys: Collection[str], names: Mapping[str, str]) -> list[str]:
    """Return a warning if any of `names` (`report.names`) is for none of the clusters' `keys`."""
    unused = ", ".join(f"{name!r} ({key})" for key, name in names.items() if key not in keys)
    if not unused:
        return []
    return [
        f"These names were not used, because no cluster has their key: {unused}. A key changes "
        "when its cluster's members do. Put the keys from clusters.csv in report.names."
    ]
