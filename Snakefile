# findk: cluster texts, and find how many clusters there are. README.md says how to run it.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/template.smk"
include: "rules/prepare.smk"
include: "rules/cluster.smk"
include: "rules/report.smk"
include: "rules/share.smk"


rule all:
    """The report, the tables and the saved model."""
    default_target: True
    input:
        results=rules.publish.output,
        verification=rules.verify.output if SETTINGS.reproduces else [],


with exit_on_user_error():
    RUN.plan_stages()


onstart:
    RUN.start()


onsuccess:
    RUN.report_success()


onerror:
    RUN.report_failure()
