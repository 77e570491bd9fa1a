"""Render the report's templates, styles, script modules and data as one HTML file."""

import base64
import hashlib
import json
import posixpath
import re
from graphlib import TopologicalSorter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from findk.utils.formatting import format_count, format_enumeration

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
STYLESHEETS = ["base", "overview", "record-panel", "analysis", "print"]  # in cascade order
IMPORT_PATTERN = re.compile(r'^import \{([\w\s,]+)\} from "(\.[\w./-]+)";$', re.MULTILINE)
EXPORT_PATTERN = re.compile(r"^export (?=(?:const|class|(?:async )?function) (\w+))", re.MULTILINE)


def link_modules(directory: Path, entry_point: str = "main.js") -> str:
    """Return the ES module `entry_point` and its imports under `directory` as one script.

    A single inline script needs only its hash in the Content-Security-Policy, whereas an import
    map would have to allow every data: URL. Each module runs in its own function scope, after its
    imports. Modules may use `import { a, b } from "./path.js"`, and `export` before a `const`,
    `class` or `function`. A cycle raises CycleError, and a name that is not exported ImportError.
    """
    bodies: dict[str, str] = {}
    exports: dict[str, list[str]] = {}
    dependencies: dict[str, list[str]] = {}

    def load_module(path: str) -> None:
        def link_import(match: re.Match[str]) -> str:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), match[2]))
            dependencies[path].append(target)
            if target not in exports:
                load_module(target)
            if missing_names := set(re.findall(r"\w+", match[1])) - set(exports[target]):
                raise ImportError(f"{path} imports {sorted(missing_names)}, which {target} lacks")
            return f'const {{{match[1]}}} = modules["{target}"];'

        source = (directory / path).read_text("utf-8")
        exports[path], dependencies[path] = EXPORT_PATTERN.findall(source), []
        bodies[path] = IMPORT_PATTERN.sub(link_import, EXPORT_PATTERN.sub("", source))

    load_module(entry_point)
    return "const modules = {};\n" + "".join(
        f'modules["{path}"] = await (async () => {{\n{bodies[path]}'
        f"return {{ {', '.join(exports[path])} }};\n}})();\n"
        for path in TopologicalSorter(dependencies).static_order()
    )


def concatenate_stylesheets() -> str:
    paths = (TEMPLATE_DIRECTORY / "style" / f"{name}.css" for name in STYLESHEETS)
    return "\n".join(path.read_text("utf-8") for path in paths)


def encode_inline_json(value: object) -> str:
    """Return `value` as JSON that is safe inside a <script> element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def load_template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "format_count": format_count,
        "format_enumeration": format_enumeration,
        "format_number": "{:,}".format,
    }
    for name in environment.list_templates(["html"]):
        environment.get_template(name)  # compiles the included templates too
    return environment.get_template("report.html")


PAGE_TEMPLATE = load_template()  # at import, which the fork server does while earlier jobs run


def render_page(report_data: dict, packed_records: str, **context: object) -> str:
    """Return the HTML of the report.

    The script reads `report_data` and `packed_records` (gzipped JSON in base64). The templates
    read `report_data` and `context`.
    """
    script = link_modules(TEMPLATE_DIRECTORY / "script")
    report_json = encode_inline_json(report_data)
    return PAGE_TEMPLATE.render(
        style=Markup(concatenate_stylesheets()),
        script=Markup(script),
        script_sha256=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        report_data=report_data,
        report_json=Markup(report_json),
        packed_records=Markup(packed_records),
        digest=hashlib.sha256((report_json + packed_records).encode()).hexdigest()[:20],
        **context,
    )
