"""What `sync --check` finds, and how it is told to people and to programs."""
