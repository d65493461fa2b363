"""Neural models from Hugging Face, made ready to score, to embed and to measure gain."""
