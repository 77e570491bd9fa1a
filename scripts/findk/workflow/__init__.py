"""The Snakemake side: planning stages, running them as jobs, and publishing their files."""
