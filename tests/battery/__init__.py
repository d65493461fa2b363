"""The battery: every kind of claim, on corpora where it is false and on corpora where it has been planted."""
