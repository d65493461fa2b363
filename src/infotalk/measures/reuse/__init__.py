"""What a speaker takes up from a partner, and when."""
