"""The lock: who wrote each text, for which source, and what stood there before."""
