# The template from which every other rule inherits.
#
# A rule calls its `function`. Its named inputs and its `arguments` are the function's parameters,
# and its first output stores the return value. That directory's name ends in a fingerprint of
# all three, which is filled in once every rule is defined. Further outputs are published results.
# Each command that `snakemake -p` prints can be pasted into a shell.


rule stage:
    """The template of the other rules, and not a target."""
    log:
        PLAN.get_log_path(),
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=PLAN.estimate_memory(10),
    params:
        client=lambda wildcards, input: PLAN.client_command,  # a function's value is not tracked
        inputs=PLAN.format_inputs,
        directory=lambda wildcards, output: output[0],
        options="",
        preload=[],  # slow modules that the function imports lazily, for the fork server
    shell:
        "{params.client} {params.function} {params.inputs} {params.options}"
        " --output {params.directory:q} --log {log:q} --threads {threads} <<< {params.arguments:q}"
