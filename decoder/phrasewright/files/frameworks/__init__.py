"""What frameworks do with their files, beyond the format: one file for each."""
