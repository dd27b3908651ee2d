"""Files that are read and written a line at a time."""
