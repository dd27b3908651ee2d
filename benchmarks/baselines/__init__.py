"""The methods that the paper compares its search with."""
