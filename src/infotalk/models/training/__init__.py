"""Training a model on a corpus, and keeping it from scoring what it was trained on."""
