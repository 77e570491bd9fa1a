"""Size limits on the input, checked before memory runs out."""

from findk.errors import UserError

MAX_DOCUMENT_CHARACTERS = 10_000_000  # three times War and Peace
MAX_FILE_BYTES = 2_000_000_000  # after decompression
MAX_DOCUMENT_FILE_BYTES = 200_000_000  # a file that is one document; pictures take most of it
MAX_CELLS = 100_000_000
MAX_TABLE_COLUMNS = 32_767  # twice as many as Excel has
# Prose compresses about 3 to 1 and a spreadsheet 20 to 1; only padding reaches hundreds.
MAX_COMPRESSION_RATIO = 200
MIN_DECOMPRESSION_LIMIT = 100_000_000  # bytes allowed at any compression ratio


class UnreadableError(UserError):
    """An unreadable file, worded to follow "Cannot read NAME: ". In a directory it is excluded."""


def get_decompression_limit(compressed_size: int, limit: int) -> int:
    """Return the size in bytes, at most `limit`, to which `compressed_size` bytes may expand."""
    return min(limit, max(MIN_DECOMPRESSION_LIMIT, MAX_COMPRESSION_RATIO * compressed_size))


def check_byte_count(size: int, limit: int) -> None:
    """Raise `UnreadableError` if `size` exceeds `limit` bytes."""
    if size > limit:
        raise UnreadableError(
            f"it is too large: unpacked, it passes the limit of {limit / 1e6:,.0f} MB for this "
            "file. Split it, or save only the rows and columns that you need"
        )


def check_cell_count(row_count: int, column_count: int) -> None:
    """Raise `UnreadableError` if `row_count` by `column_count` exceeds a limit."""
    if row_count * column_count > MAX_CELLS:
        raise UnreadableError(
            f"it spans {row_count:,} rows by {column_count:,} columns, past the limit of "
            f"{MAX_CELLS:,} cells. Delete stray cells, or save only the columns that you need"
        )
    if column_count > MAX_TABLE_COLUMNS:
        raise UnreadableError(
            f"it has {column_count:,} columns, past the limit of {MAX_TABLE_COLUMNS:,}. "
            "Check ingest.separator, or save only the columns that you need"
        )


def check_document_length(character_count: int, subject: str) -> None:
    """Raise `UnreadableError`, naming `subject`, if `character_count` exceeds the limit."""
    if character_count > MAX_DOCUMENT_CHARACTERS:
        raise UnreadableError(
            f"{subject} has {character_count:,} characters, past the limit of "
            f"{MAX_DOCUMENT_CHARACTERS:,} for one document. Split it or remove it"
        )
