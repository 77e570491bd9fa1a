"""The numerical method: from a TF-IDF matrix and embeddings to clusters, k and stability."""
