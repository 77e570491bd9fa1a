# Snakemake applies these to every run of this Snakefile.
scheduler: greedy # the default starts a solver before every job
rerun-incomplete: true # a killed job leaves nothing behind, so there is nothing to ask about
