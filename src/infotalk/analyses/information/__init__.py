"""Each utterance's information under a language model."""
