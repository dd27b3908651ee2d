"""Work that is handed to another translator, and taken back."""
