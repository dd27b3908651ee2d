"""Gets the translations that a plan asks for, and writes the files."""
