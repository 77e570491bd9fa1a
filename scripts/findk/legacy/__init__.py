"""Everything that exists only to open what earlier releases stored."""
