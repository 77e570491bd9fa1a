"""Statistics that relate the themes to the user's own columns."""
