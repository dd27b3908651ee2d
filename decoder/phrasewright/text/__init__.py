"""From a string to constrained sentences, and from their derivations back to a string."""
