"""Small helpers that know nothing of the pipeline: arrays, sampling, strings and processes."""
