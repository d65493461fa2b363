"""How alike two speakers are in wording and voice."""
