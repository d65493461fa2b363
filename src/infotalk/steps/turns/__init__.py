"""Who speaks when, what they do with a turn, and how information goes with that."""
