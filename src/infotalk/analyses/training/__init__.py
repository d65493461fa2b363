"""Training a model to keep, and comparing models by perplexity."""
