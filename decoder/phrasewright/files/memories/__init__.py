"""Earlier translations: the files that hold them, and the search for matches."""
