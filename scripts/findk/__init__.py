"""Cluster texts and find how many clusters there are."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from findk.errors import UserError

if TYPE_CHECKING:
    from findk.api import Model, Result, fit, load

__all__ = ["Model", "Result", "UserError", "fit", "load"]
__version__ = "0.3.0"


def __getattr__(name: str) -> Any:
    """The Snakefile imports this package too, and must not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'findk' has no attribute {name!r}")
    return getattr(import_module("findk.api"), name)
