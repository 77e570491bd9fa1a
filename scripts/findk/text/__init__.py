"""From texts to tokens, and from tokens to a TF-IDF matrix."""
