"""Joins the page's scripts, styles and card drawings into one script, which a browser fetches in one request.

Each module becomes a function that `require` runs once. This is no parser of JavaScript: it knows the
forms of `import` and `export` that the page uses, as Prettier writes them, and refuses any other. Every line
keeps its place in its module, so the source map only has to say where each module begins.
"""

import json
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from xml.etree import ElementTree

_MAIN = "js/main.js"
_DATA = "js/core/bundled.js"
_LOADER = """\
const definitions = {}, modules = {};
export const require = (path) => (modules[path] ??= definitions[path]());
"""

_STYLESHEET = re.compile(r' *<link rel="stylesheet" href="(.+)" />\n')
# A comment within a line is taken only as a type, since other text like it may be part of a string.
_COMMENT = re.compile(r"^ *(?://[^\n]*|/\*.*?\*/ ?)|/\*\* @.*?\*/ ?", re.MULTILINE | re.DOTALL)
_INDENT = re.compile(r"^ +", re.MULTILINE)
_IMPORT = re.compile(r'^import (?:\* as (\w+)|(\{[^}]*\})) from "(\.[^"]+)";', re.MULTILINE)
_IMPORT_CALL = re.compile(r'\bimport\("(\.[^"]+)"\)')
# After a comma at the line's end comes a second constant, which would not be exported.
_EXPORT = re.compile(r"^export (?!.*,$)((?:const|class|function|async function)\*? (\w+))", re.MULTILINE)
_UNKNOWN_FORM = re.compile(r"^(?:import|export)\b.*|\bimport[(.].*", re.MULTILINE)


@dataclass(frozen=True)
class Bundle:
    html: str
    """index.html, less its links to the styles."""
    script: str
    source_map: str

    def html_loading(self, address: str) -> str:
        return self.html.replace(f'src="{_MAIN}"', f'src="{address}"')


@dataclass(frozen=True)
class _Module:
    path: str
    source: str
    definition: str
    imports: list[str]
    imports_on_demand: list[str]


def bundle(folder: Path, settings: Mapping[str, object]) -> Bundle:
    """Raises ValueError for a module that would not mean the same in the bundle."""
    html = (folder / "index.html").read_text("utf-8")
    data = {
        "SETTINGS": settings,
        "STYLES": [_styles(folder, path) for path in _STYLESHEET.findall(html)],
        "CARD_DRAWINGS": _drawing(ElementTree.parse(folder / "art/cards.svg").getroot()),
    }
    modules = _modules(folder)
    parts = [_LOADER, f'definitions["{_DATA}"] = () => ({json.dumps(data, separators=(",", ":"))});\n']
    sections, line = [], "".join(parts).count("\n")
    # Code compresses better beside code, and prose beside prose.
    for module in sorted(modules, key=lambda module: ("texts" in module.path, module.path)):
        sections.append({"offset": {"line": line + 1, "column": 0}, "map": _line_by_line(module)})
        parts.append(module.definition)
        line += module.definition.count("\n")
    script = f'{"".join(parts)}await require("{_MAIN}");\n'
    source_map = json.dumps({"version": 3, "sections": sections})
    return Bundle(_STYLESHEET.sub("", html), script, source_map)


def _modules(folder: Path) -> list[_Module]:
    """main.js, and all that it leads to."""
    modules: dict[str, _Module] = {}
    wanted = {_MAIN}
    while wanted:
        path = wanted.pop()
        modules[path] = module = _module(path, (folder / path).read_text("utf-8"))
        wanted |= {*module.imports, *module.imports_on_demand}.difference(modules, [_DATA])
    # Its CycleError is a ValueError that names the modules.
    TopologicalSorter({path: module.imports for path, module in modules.items()}).prepare()
    return list(modules.values())


def _module(path: str, source: str) -> _Module:
    def resolved(relative: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))

    def as_constants(match: re.Match[str]) -> str:
        return f'const {match[1] or match[2].replace(" as ", ": ")} = require("{resolved(match[3])}");'

    code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
    imports = [resolved(relative) for *_, relative in _IMPORT.findall(code)]
    on_demand = [resolved(relative) for relative in _IMPORT_CALL.findall(code)]
    exports = ", ".join(name for _, name in _EXPORT.findall(code))
    code = _EXPORT.sub(r"\1", _IMPORT.sub(as_constants, code))
    code = _IMPORT_CALL.sub(lambda match: f'Promise.resolve("{resolved(match[1])}").then(require)', code)
    if unknown := _UNKNOWN_FORM.search(code):
        raise ValueError(f"{path}: the bundle cannot hold this form of import or export: {unknown[0]}")
    if spanning := next((line for line in code.splitlines() if line.count("`") % 2), None):
        raise ValueError(f"{path}: a template string must end on the line where it begins: {spanning}")
    opening = f'definitions["{path}"] = {"async " if path == _MAIN else ""}() => {{'
    definition = f"{opening}\n{_INDENT.sub('', code)}\nreturn {{ {exports} }};\n}};\n"
    return _Module(path, source, definition, imports, on_demand)


def _line_by_line(module: _Module) -> dict[str, object]:
    path, source = module.path, module.source
    # "AAAA" maps a line to the source's first, and "AACA" to the source's next.
    mappings = "AAAA" + ";AACA" * source.count("\n")
    return {"version": 3, "sources": [path], "sourcesContent": [source], "names": [], "mappings": mappings}


def _styles(folder: Path, path: str) -> str:
    styles = _INDENT.sub("", _COMMENT.sub("", (folder / path).read_text("utf-8")))
    # A script's style sheet looks for pictures from the page's own address.
    return styles.replace('url("../', 'url("') + f"/*# sourceURL={path} */"


def _drawing(element: ElementTree.Element) -> list[object]:
    return [element.tag.rpartition("}")[2], element.attrib, *map(_drawing, element)]
