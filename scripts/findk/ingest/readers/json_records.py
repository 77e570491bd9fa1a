"""Read JSON and JSON Lines, flattening nested values and rich text into columns."""

import json
import re
from typing import Any

from findk.ingest.column_profiles import mask_digits
from findk.ingest.column_selection import TEXT_NAMES, count_words, has_name_suffix, is_common_name
from findk.ingest.header_detection import build_table_from_rows
from findk.ingest.limits import UnreadableError, check_cell_count
from findk.ingest.table import ReadOptions, Row, Table, build_table_from_columns
from findk.utils.strings import to_string_array

MAX_NESTED_KEYS = 200  # with more, mostly unshared, objects are look-up tables and not fields
VALUE_SEPARATOR = re.compile(r"[\s,\ufeff]*")
# Numbers keep their source text: 2.50 keeps its zero and a long id all of its digits.
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
RICH_TEXT_ROOT_TYPES = {"doc", "document", "root", "rich_text", "paragraph", "block"}
INLINE_NODE_TYPES = frozenset(
    """text plain span bold italic underline strikethrough spoiler code pre blockquote link
    text_link hyperlink mention mention_name hashtag cashtag email phone bot_command emoji
    custom_emoji status""".split()  # noqa: SIM905
)
CHILD_KEYS = ("content", "children", "elements", "ops")
TEXT_KEYS = ("plain_text", "text", "value", "insert")


def read_json(text: str, suffix: str, options: ReadOptions) -> Table:
    """Parse `text` as JSON or JSON Lines, locate its records and flatten them into columns."""
    try:
        values = _parse_values(text)
        is_lines = len(values) != 1 or (suffix != "json" and _is_record(values[0]))
        records = (
            [item for item in values if item is not None]
            if is_lines
            else _extract_records(values[0])
        )
        metadata: dict[str, Any] = {"format": "jsonl" if is_lines else "json"}
        if records and all(isinstance(record, list) for record in records):
            if not all(isinstance(item, dict) for record in records for item in record):
                rows = [list(map(format_value, record)) for record in records]
                return build_table_from_rows(rows, options, metadata)
            records = [item for record in records for item in record]  # pages of records
        fields = [record if isinstance(record, dict) else {"text": record} for record in records]
        columns = [(name, to_string_array(cells)) for name, cells in flatten_values("", fields)]
        return build_table_from_columns(columns, metadata).drop_empty_rows()
    except RecursionError as error:
        raise UnreadableError(
            "it is nested too deeply. Save it as a flat list of records"
        ) from error


def _parse_values(text: str) -> list[Any]:
    """Parse every value in `text`: one for JSON, one a line for JSON Lines."""
    values, offset = [], 0
    while (separator := VALUE_SEPARATOR.match(text, offset)) and separator.end() < len(text):
        try:
            value, offset = DECODER.raw_decode(text, separator.end())
        except json.JSONDecodeError as error:
            raise UnreadableError(
                f"line {error.lineno} is not valid JSON at character {error.colno} "
                f"({error.msg.removesuffix(' at')}). Fix that line or the one before it"
            ) from error
        values.append(value)
    return values


def _extract_records(value: Any) -> list[Any]:
    """Return the records in `value`, whatever its wrapping or orientation."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    if not parts or _is_record(value):
        return [value]
    match value:  # Telegram's export of a whole account
        case {"chats": {"list": list(chats)}} if all(isinstance(chat, dict) for chat in chats):
            if messages := _extract_telegram_messages(chats):
                return messages
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(format_value, value["columns"]))  # pandas' "split"
        if all(isinstance(row, list) and len(row) == len(names) for row in value["data"]):
            return [dict(zip(names, row, strict=True)) for row in value["data"]]
    if len(parts) > 1 and all(isinstance(part, list) for part in parts):
        is_flat = not any(isinstance(item, dict) for part in parts for item in part)
        is_fields = any(is_common_name(key) or has_name_suffix(key, TEXT_NAMES) for key in value)
        if is_flat and is_fields and len(set(map(len, parts))) == 1:  # one list a column
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
        if grouped_records := _concatenate_groups(value):
            return grouped_records
    if all(isinstance(part, dict) for part in parts) and (
        keyed_records := _extract_keyed_records(value)
    ):
        return keyed_records
    if not any(isinstance(part, dict | list) for part in parts):
        is_map = len(set(map(mask_digits, value))) == 1 or all(
            count_words(format_value(part)) > 2 for part in parts
        )
        return [{"id": key, "text": item} for key, item in value.items()] if is_map else [value]
    return _extract_records(
        max((part for part in parts if isinstance(part, dict | list)), key=_measure_json)
    )


def _extract_telegram_messages(chats: list[dict[str, Any]]) -> list[Any]:
    return [
        {"chat": chat.get("name")} | message
        for chat in chats
        for message in chat.get("messages") or []
        if isinstance(message, dict)
    ]


def _is_record(value: Any) -> bool:
    """Whether `value` is an object with a text field, rather than a wrapper of records."""
    if not isinstance(value, dict):
        return False
    string_keys = [key for key, part in value.items() if isinstance(part, str)]
    max_nested_size = max(
        (_measure_json(part) for part in value.values() if not isinstance(part, str)), default=0
    )
    has_text = any(has_name_suffix(key, TEXT_NAMES) for key in string_keys)
    return has_text and sum(len(value[key]) for key in string_keys) >= max_nested_size / 2


def _concatenate_groups(lists: dict[str, list[Any]]) -> list[Any]:
    """Concatenate similar `lists`, such as "train" and "test", with the key as `group`."""
    signatures = {
        frozenset(part[0]) if isinstance(part[0], dict) else count_words(format_value(part[0])) > 2
        for part in lists.values()
        if part
    }
    if len(signatures) > 1:
        return []
    return [
        {"group": key} | (item if isinstance(item, dict) else {"text": item})
        for key, part in lists.items()
        for item in part
    ]


def _extract_keyed_records(value: dict[str, dict[str, Any]]) -> list[Any]:
    """Read `value` as {column: {row: cell}} or {row: {column: cell}}; empty if neither."""
    inner_keys = dict.fromkeys(key for part in value.values() for key in part)
    are_rows = [_are_row_keys(list(keys)) for keys in (value, inner_keys)]
    have_same_keys = 2 * sum(map(len, value.values())) > len(value) * len(inner_keys)
    if not any(are_rows) and (len(value) == 1 or not have_same_keys):
        return []
    if are_rows[1] if are_rows[0] != are_rows[1] else len(inner_keys) > len(value):
        value = {row: {name: part.get(row) for name, part in value.items()} for row in inner_keys}
    if all(key == str(i) for i, key in enumerate(value)):
        return list(value.values())  # pandas' default index says nothing
    name = "key" if any("id" in map(str.lower, part) for part in value.values()) else "id"
    return [{name: key} | part for key, part in value.items()]


def _are_row_keys(keys: list[str]) -> bool:
    return bool(keys) and all(re.search(r"\d", key) for key in keys)


def _measure_json(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def flatten_values(name: str, values: list[Any]) -> list[tuple[str, Row]]:
    """Flatten `values` to one column a field, with dotted names under `name`, as in "user.name"."""
    if name and not {dict, list}.isdisjoint(map(type, values)):
        values = list(map(_flatten_rich_text, values))
    values = [_merge_objects(value) if isinstance(value, list) else value for value in values]
    keys = dict.fromkeys(key for value in values if isinstance(value, dict) for key in value)
    sizes = [len(value) for value in values if isinstance(value, dict)]
    are_shared = len(sizes) > 1 and 4 * sum(sizes) > len(sizes) * len(keys)  # as Jira's fields are
    if not keys or (name and len(keys) > MAX_NESTED_KEYS and not are_shared):
        return [(name, list(map(format_value, values)))]
    check_cell_count(len(values), len(keys))
    scalar_cells = ["" if isinstance(value, dict) else format_value(value) for value in values]
    columns = [(name, scalar_cells)] if any(scalar_cells) else []
    for key in keys:
        field_values = [value.get(key) if isinstance(value, dict) else None for value in values]
        columns += flatten_values(f"{name}.{key}" if name else key, field_values)
    return columns


def _merge_objects(items: list[Any]) -> Any:
    """Convert a list of objects, such as a ticket's comments, to one object of lists."""
    if not items or not all(isinstance(item, dict) for item in items):
        return items
    merged: dict[str, list[Any]] = {}
    for item in items:
        for key, value in item.items():
            merged.setdefault(key, []).append(_flatten_rich_text(value))
    return merged


def format_value(value: Any) -> str:
    """Format a JSON `value` as a cell; a list's items are joined with semicolons."""
    if isinstance(value, str):
        return value
    if value is None or value == {}:
        return ""
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(format_value, value)))
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _flatten_rich_text(value: Any) -> Any:
    """Return the plain text of rich text (Telegram, Jira, editors); any other `value` unchanged."""
    if isinstance(value, list):
        has_strings = any(isinstance(item, str) for item in value)
        is_rich = any(
            _is_rich_text_tree(item) or _is_text_span(item, has_strings) for item in value
        )
    else:
        is_rich = _is_rich_text_tree(value)
    if not is_rich:
        return value
    return "\n".join(line for line in _extract_node_text(value).split("\n") if line.strip())


def _get_node_type(node: dict[str, Any]) -> str:
    return str(node.get("type") or node.get("nodeType") or node.get("_type") or "")


def _get_children(node: dict[str, Any]) -> list[Any]:
    return next((node[key] for key in CHILD_KEYS if isinstance(node.get(key), list)), [])


def _is_rich_text_tree(node: Any) -> bool:
    if not isinstance(node, dict) or not any(isinstance(node.get(key), list) for key in CHILD_KEYS):
        return False
    return _get_node_type(node) in RICH_TEXT_ROOT_TYPES or list(node) == ["ops"]


def _is_text_span(node: Any, is_among_strings: bool) -> bool:
    """Whether `node` is inline text. One with an id is a record, such as a ticket's comment."""
    if not isinstance(node, dict) or "id" in node:
        return False
    has_text = isinstance(node.get("plain_text", node.get("text")), str)
    return has_text and (is_among_strings or _get_node_type(node) in INLINE_NODE_TYPES)


def _extract_node_text(node: Any) -> str:
    if isinstance(node, list):
        parts = list(map(_extract_node_text, node))
        for i in range(1, len(node)):  # two plain spans of one type are two passages
            if (
                _is_plain_span(node[i])
                and _is_plain_span(node[i - 1])
                and node[i]["type"] == node[i - 1]["type"]
            ):
                parts[i] = parts[i] if " " in parts[i - 1][-1:] + parts[i][:1] else "\n" + parts[i]
        return "".join(parts)
    if not isinstance(node, dict):
        return node if isinstance(node, str) else ""
    attributes = node["attrs"] if isinstance(node.get("attrs"), dict) else {}  # a mention's name
    sources = [_get_children(node), *map(node.get, TEXT_KEYS), attributes.get("text")]
    text = _extract_node_text(next(filter(None, sources), None))
    return (
        text
        if _get_node_type(node) in INLINE_NODE_TYPES or not _get_node_type(node)
        else f"\n{text}\n"
    )


def _is_plain_span(node: Any) -> bool:
    return isinstance(node, dict) and node.keys() == {"type", "text"}
