"""Read a file, a directory or a DataFrame into records: ids, texts and other columns."""
