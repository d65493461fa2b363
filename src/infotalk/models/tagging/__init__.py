"""Labels for text: its language, and its parts of speech."""
