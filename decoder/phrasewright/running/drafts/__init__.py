"""A translation that comes from elsewhere: whether it is one, whether it keeps our guarantees, and following it."""
