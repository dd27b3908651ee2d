"""Which model serves a request, and the models that are loaded."""
