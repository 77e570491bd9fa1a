"""Merge the defaults, the preset and the user's settings, and explain any invalid one."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from findk.errors import UserError
from findk.paths import PRESETS
from findk.settings import WORD_LISTS, Settings, SettingsSection

SECTIONS: dict[str, type[SettingsSection]] = {
    name: field.annotation
    for name, field in Settings.model_fields.items()
    if isinstance(field.annotation, type) and issubclass(field.annotation, SettingsSection)
}
FIELDS = {name: field for name, field in Settings.model_fields.items() if name not in SECTIONS} | {
    f"{section}.{name}": field
    for section, model in SECTIONS.items()
    for name, field in model.model_fields.items()
}
TYPE_DESCRIPTIONS = {"bool": "true or false", "dict": "pairs of the form {key: value}"}
log = logging.getLogger(__name__)


class StringLoader(yaml.SafeLoader):
    """Infers no type but null, so that `no`, `Yes` and `007` reach validation as written."""

    yaml_implicit_resolvers = {
        start: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in the YAML file at `path`, with its scalars as strings."""
    try:
        content = yaml.load(path.read_bytes(), StringLoader) or {}
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML. Correct this:\n{error}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold lines of the form `key: value`.")
    return content


def resolve_settings(layers: Iterable[Mapping[str, Any]]) -> Settings:
    """Validate the user's `layers` of settings, of which later ones win, over their preset.

    Word lists that are given as files are read here.
    """
    values = _merge_layers(layers)
    for key in values:
        if key not in FIELDS:
            raise _build_unknown_key_error(key)
    for key in (f"clean.{name}" for name in WORD_LISTS):
        if isinstance(file := values.get(key), str) and file not in ("", "null", "None"):
            values[key] = _read_word_list(key, Path(file).expanduser())
    preset = read_yaml(PRESETS).get(str(values.get("preset")).lower(), {})
    values = flatten_settings(preset) | values
    try:
        return Settings(**nest_settings(values))
    except ValidationError as errors:
        raise _build_invalid_value_error(errors.errors()[0], values) from None


def _merge_layers(layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """A layer with `reproduces` came with shared results, so it may not name an endpoint."""
    values: dict[str, Any] = {}
    has_ignored_endpoint = False
    for layer in map(flatten_settings, layers):
        if "reproduces" in layer and layer.pop("describe.llm", None):
            has_ignored_endpoint = True
        values |= layer
    if has_ignored_endpoint and "describe.llm" not in values:
        log.warning(
            "findk: describe.llm is ignored in a config that has a `reproduces` section, so "
            "nothing is sent. To use an endpoint, give it with --config or in your own config."
        )
    return values


def flatten_settings(layer: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings of `layer` under dotted keys, such as `clean.stem`."""
    flat = {}
    for key, value in layer.items():
        if key not in SECTIONS:
            flat[str(key)] = str(value) if isinstance(value, Path) else value
        elif isinstance(value, Mapping):
            flat |= flatten_settings({f"{key}.{name}": item for name, item in value.items()})
        elif value:
            example = _format_option(next(name for name in FIELDS if name.startswith(f"{key}.")))
            raise UserError(f"{key} is a section, so it takes settings of its own: {example}.")
    return flat


def nest_settings(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Invert `flatten_settings`."""
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    return nested


def format_defaults() -> Iterator[str]:
    """Yield YAML lines with every setting, its default and its description."""

    def format_line(name: str, field: FieldInfo) -> str:
        value = field.default if isinstance(field.default, str) else json.dumps(field.default)
        return f"{name}: {value}" + (f" # {field.description}" if field.description else "")

    for name, field in FIELDS.items():
        if "." not in name and name != "reproduces":
            yield format_line(name, field)
    for section, model in SECTIONS.items():
        yield from ("", f"{section}:")
        yield from (f"  {format_line(*item)}" for item in model.model_fields.items())


def _format_option(key: str) -> str:
    section, _, name = key.rpartition(".")
    return f"--config '{section}={{{name}: ...}}'" if section else f"--config {name}=..."


def _build_unknown_key_error(key: str) -> UserError:
    # A valid name in the wrong section is as common as a misspelt one.
    keys = {name.rpartition(".")[2]: name for name in FIELDS} | {name: name for name in SECTIONS}
    hint = "`findk init` writes a config that lists them all."
    if matches := get_close_matches(key.rpartition(".")[2].lower(), keys, n=1):
        closest = keys[matches[0]]
        example = f", as in {_format_option(closest)}" if "." in closest else ""
        hint = f"Did you mean {closest}{example}?"
    return UserError(f"There is no setting {key!r}. {hint}")


def _build_invalid_value_error(error: Mapping[str, Any], values: Mapping[str, Any]) -> UserError:
    context, location = error.get("ctx", {}), error["loc"]
    if not location:
        return UserError(str(context["error"]))
    key = ".".join(location[: 2 if location[0] in SECTIONS else 1])
    bounds = [getattr(rule, "ge", getattr(rule, "le", None)) for rule in FIELDS[key].metadata]
    if bounds := [bound for bound in bounds if bound is not None]:
        expected = "a whole number from {} to {}".format(*bounds)
    else:
        type_description = TYPE_DESCRIPTIONS.get(error["type"].partition("_")[0], "text")
        expected = context.get("error") or context.get("expected") or type_description
    if key == "describe.llm":  # its value may hold credentials
        return UserError(f"{key} must be {expected}.")
    return UserError(f"{key} is {values[key]!r}, but must be {expected}.")


def _read_word_list(key: str, path: Path) -> list[str]:
    from findk.ingest.decoding import decode_text

    if not path.is_file():
        raise UserError(
            f"{key} names the file {str(path)!r}, which does not exist. "
            "Correct the path, or give words in brackets: [one, two]."
        )
    lines = decode_text(path.read_bytes(), None)[0].splitlines()
    return [line.strip() for line in lines if line.strip()]
