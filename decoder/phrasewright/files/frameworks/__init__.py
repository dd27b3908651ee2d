"""What each framework makes of its locale files: where they lie, what in them is no text, and how it falls back."""
