"""Sentence embeddings of passages: model selection, download and inference."""
