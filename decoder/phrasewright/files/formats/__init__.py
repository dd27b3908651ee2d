"""Localization files. Each reader lists a file's units, and writes the file again with only their targets changed."""
