"""Build the command that repeats a run with a codebook downloaded from the page."""

import json
import shlex
from itertools import count
from typing import Any

from findk.configuration import resolve_settings
from findk.settings import Settings


def describe_downloads(
    settings: Settings, config: dict[str, Any], input_format: str
) -> dict[str, str]:
    """Return the name of each codebook that the page offers, and the command that adds it."""
    existing_names = [path.name for path in settings.codebook_paths]
    full_name = _choose_download_name("codebook", existing_names)
    manual_name = _choose_download_name("codebook-by-hand", existing_names)

    def build_command(name: str) -> str:
        return build_rerun_command(settings, config, input_format, [*existing_names, name])

    return {
        "codebookFile": full_name,
        "command": build_command(full_name),
        "byHandFile": manual_name,
        "byHandCommand": build_command(manual_name),
    }


def build_rerun_command(
    settings: Settings, config: dict[str, Any], input_format: str, codebook_names: list[str]
) -> str:
    """Return the command that runs the shared `config` with the files `codebook_names`.

    It lists only what differs from the preset in `settings`. It is a Python call if `input_format`
    is "frame", and otherwise a shell command.
    """
    defaults = resolve_settings([{"preset": settings.preset}]).model_dump() | {"preset": "default"}
    requested = config | {"meaning": "auto"} if settings.meaning == "auto" else config
    overrides = _find_overrides(requested, defaults)
    overrides["codebook"] = codebook_names if len(codebook_names) > 1 else codebook_names[0]
    if input_format == "frame":
        arguments = (f"{key}={value!r}" for key, value in overrides.items() if key != "input")
        return f"findk.fit(data, {', '.join(arguments)})"
    options = (
        f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in overrides.items()
    )
    return shlex.join(["findk", "--config", *options])


def _find_overrides(config: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    overrides = {}
    for key, value in config.items():
        if value != defaults[key]:
            is_section = isinstance(value, dict) and defaults[key]
            overrides[key] = _find_overrides(value, defaults[key]) if is_section else value
    return overrides


def _choose_download_name(stem: str, existing_names: list[str]) -> str:
    candidates = (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv" for number in count(1))
    return next(name for name in candidates if name not in map(str.lower, existing_names))
