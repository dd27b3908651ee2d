"""The glossaries that a server has loaded, and those that clients store."""
