"""The `findk` command: Snakemake on findk's Snakefile, from any directory."""

import os
import sys
from pathlib import Path

from findk import __version__
from findk.paths import PROFILES, SNAKEFILE
from findk.workflow.progress import PROGRESS_BAR_VARIABLE

CONFIG = Path("config", "config.yaml")
TARGETS = ("all", "assign", "bundle", "distances", "matrix", "workbook")
HELP = f"""\
findk clusters texts, finds how many clusters there are, and writes ./results/report.html.

usage:
  findk INPUT [TARGET ...] [SNAKEMAKE OPTION ...]   cluster a file or a folder of texts
  findk init                                        write {CONFIG}, with every setting

Every run reads {CONFIG} if there is one, and needs no INPUT if that names one.

targets:
  workbook    results.xlsx, to share
  bundle      bundle.zip, with all that reproduces the results
  assign      put the texts of new_input into the existing clusters
  matrix      the term-document matrix, in Matrix Market format
  distances   the Euclidean distance matrix

examples:
  findk answers.csv
  findk answers.xlsx bundle --config text_column=Q7 k_max=12
  findk assign --config new_input=later.csv
  findk articles/ --profile slurm
  findk --configfile config.yaml     reproduce someone else's results

Options go to Snakemake: `snakemake --help` lists them. All cores are used unless --cores is given.
"""
CONFIG_HEADER = """\
# findk's settings, all at their defaults. To change one, remove the # before it and before its
# section. null means "find it out" or "none".

"""


def write_initial_config() -> None:
    """Write a config file in which every setting is commented out."""
    if CONFIG.exists():
        sys.exit(f"findk: {CONFIG} exists already. Edit it, or move it away to start afresh.")
    from findk.configuration import format_defaults

    lines = (line and f"# {line}" for line in format_defaults())
    CONFIG.parent.mkdir(exist_ok=True)
    CONFIG.write_text(CONFIG_HEADER + "\n".join(lines) + "\n", "utf-8")
    print(f"Wrote {CONFIG}. Set input there, then run: findk")


def build_snakemake_arguments(arguments: list[str]) -> list[str]:
    """Translate findk's command line `arguments`, which may start with the input."""
    options = list(arguments)
    if options and not options[0].startswith("-") and options[0] not in TARGETS:
        # Last, because --config would take any target after it for a setting.
        options += ["--config", f"input={Path(options.pop(0)).absolute()}"]
    for index in range(1, len(options)):
        if options[index - 1 : index + 1] == ["--profile", "slurm"]:
            options[index] = str(PROFILES / "slurm")
    # Explicit, or Snakemake would take any directory named `default` for the profile.
    profile = ["--workflow-profile", str(PROFILES / "default" / "config.yaml")]
    return [*profile, "--cores", "all", "--snakefile", str(SNAKEFILE), *options]


def main() -> None:
    arguments = sys.argv[1:]
    if {"-h", "--help"} & set(arguments) or not (arguments or CONFIG.exists()):
        print(HELP, end="")
    elif arguments == ["--version"]:
        print(__version__)
    elif arguments == ["init"]:
        write_initial_config()
    else:
        command = [sys.executable, "-P", "-m", "snakemake", *build_snakemake_arguments(arguments)]
        os.execve(sys.executable, command, os.environ | {PROGRESS_BAR_VARIABLE: "1"})
