"""Topics, peaks and evenness: the course of one dialogue."""
