# The settings, the run's plan, and helpers for declaring outputs.

import sys
from pathlib import Path

ROOT = Path(workflow.snakefile).resolve().parents[1]
# The package is under scripts/ in a checkout, and around these files when installed.
sys.path.insert(0, str(ROOT / "scripts" if (ROOT / "scripts").is_dir() else ROOT.parent.parent))

from findk.errors import exit_on_user_error
from findk.paths import CONDA_ENVIRONMENT
from findk.workflow.plan import Arguments
from findk.workflow.run import Run

with exit_on_user_error():
    RUN = Run(workflow, config, logger)

PLAN, SETTINGS = RUN.plan, RUN.settings
ALL_CORES = 8  # for stages that shard; Snakemake lowers it to --cores


def declare_directory(name, wildcards=""):
    return directory(PLAN.get_stage_directory(name, wildcards))


def declare_results(*names):
    """`update` keeps Snakemake from deleting a result that the user may have edited."""
    return update(PLAN.get_result_paths(*names))
