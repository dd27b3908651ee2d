"""Builds the judge from its published weights and our difference from them."""
