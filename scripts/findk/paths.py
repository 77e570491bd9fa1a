"""The paths of findk's own files, in a checkout or an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parent.parent
SNAKEFILE = ROOT / "Snakefile"
PROFILES = ROOT / "profiles"
PRESETS = ROOT / "config" / "presets.yaml"
SAMPLE = ROOT / "data" / "sample.csv"
REQUIREMENTS = ROOT / "envs" / "requirements.txt"
CONDA_ENVIRONMENT = ROOT / "envs" / "environment.yaml"
PYPROJECT = ROOT / "pyproject.toml"
