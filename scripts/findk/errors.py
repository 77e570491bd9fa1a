"""Errors that the user can correct, and the one message that is shown for any error."""

import errno
import sys
import traceback
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from difflib import get_close_matches

MAX_LISTED_NAMES = 40


class UserError(Exception):
    """Shown without a traceback, so the message names the cause and the remedy."""


def format_error(error: Exception) -> str:
    """Return the user's message for `error`. An unexpected one also prints its traceback."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, BrokenExecutor):
        return "A part of the job was killed, as when memory runs out. Run it with --cores 1."
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use fewer --cores, or a machine with more."
    # NumPy reports a full disk as a short write, with no errno.
    if isinstance(error, OSError) and (
        error.errno in (errno.ENOSPC, errno.EDQUOT) or " requested and " in str(error)
    ):
        return "The disk is full. Free some space and run the same command again."
    if isinstance(error, OSError):
        return f"A file could not be read or written ({error}). Check its permissions."
    traceback.print_exception(error)
    return f"findk had an internal error ({error!r}). Please report it with the lines above."


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """Exit with a message, and no traceback, on a `UserError` or an `OSError`."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"findk: {format_error(error)}")


def suggest_name(name: str, known_names: Iterable[str]) -> str:
    """Return a sentence that offers the closest of `known_names` to `name`, or lists them."""
    by_lowercase = {known.lower(): known for known in known_names}
    if matches := get_close_matches(name.lower(), by_lowercase, n=1):
        return f"Did you mean {by_lowercase[matches[0]]!r}?"
    return f"Choose from: {', '.join(list(by_lowercase.values())[:MAX_LISTED_NAMES])}."
