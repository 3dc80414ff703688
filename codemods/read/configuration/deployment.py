"""Reading a configuration file: telling its format, and picking out what concerns Airflow."""

import os
import re

from msgspec.structs import replace

from codemods.facts.deployment import SECTIONS, Deployment, Kind, Service
from codemods.facts.syntax import Located
from codemods.formats import parse, requirements_file, words
from codemods.formats.entry import Entry
from codemods.read.configuration.pins import read_pins
from codemods.read.configuration.site_settings import read_settings

_NEVER_CONFIGURATION = (".sql", ".hql", ".html", ".lock", ".airflowignore")
_DECLARING_PATH = re.compile(r"requirements|constraints|pyproject\.toml|setup\.|Pipfile|environment\.ya?ml")
# A file with none of these is spared its parser.
_TELLING = [*SECTIONS, "apache[-_/]airflow", r"airflow_?(?:version|tag)(?!: \d\n)", "pytz", "env_file"]
_TELLING += r"runtime:\d", r"composer-\d", "\n(?:images:|airflow:|services:|-[rc]|--requirement|--constraint)"
_PARSES_DAGS = re.compile(r"scheduler|dag.?processor|standalone")
# All that a setting or a pin can be. No other value is kept, since facts are cached on disk.
_HARMLESS = re.compile(
    r"(?i:[tf01]|true|false|utc|system|regexp|glob)?|[A-Z][a-z]+/[A-Z][A-Za-z/_-]+"
    r"|(?:[a-z./-]+:)?(?:slim-)?\d+\.\d+(?:\.\d+)?(?:-python[\d.]+|-\d+)?"
)
_FORMATS = (
    (re.compile(r"\.ya?ml$"), "yaml_file"),
    (re.compile(r"^\.env|\.env$"), "dotenv_file"),
    (re.compile(r"\.(cfg|ini)(\.|$)"), "ini_file"),
    (re.compile(r"\.toml$|^Pipfile$"), "toml_file"),
    (re.compile(r"\.(txt|in|pip)$"), "requirements_file"),
)


def read_deployment(path: str, text: str) -> Deployment | None:
    name, text = os.path.basename(path), text.removeprefix("\ufeff")
    form = next((module for pattern, module in _FORMATS if pattern.search(name)), "words")
    if name.endswith(_NEVER_CONFIGURATION) or not (form == "dotenv_file" or _is_telling(text)):
        return None
    form, entries = parse(form, text)
    kind = _kind(name, form, entries)
    variables: dict[str, str | None] = {}
    if form in ("words", "dotenv_file"):
        entries = [_expanded(entry, variables) for entry in entries]
    is_declaring = bool(_DECLARING_PATH.search(os.sep.join(path.split(os.sep)[-2:])))
    has_variable = (each for each in entries if each.key == "image" and "$" in (each.value or ""))
    images = {each.span: each.value or "" for each in has_variable} if kind == "compose" else {}
    return Deployment(
        kind=kind,
        settings=tuple(read_settings(entries, kind)),
        pins=tuple(
            read_pins(
                [each for each in entries if each.span not in images],
                is_declaring or form == "requirements_file",
            )
        ),
        is_declaring=is_declaring or form != "requirements_file",
        includes=tuple(each.value or "" for each in entries if each.key in requirements_file.INCLUDES),
        services=_services(entries) if kind == "compose" else {},
        images=tuple(Located(image, span) for span, image in images.items()),
        variables={
            key: value if _HARMLESS.fullmatch(value or "") else None for key, value in variables.items()
        }
        if kind == "dotenv"
        else {},
    )


def _is_telling(text: str) -> bool:
    lowered = f"\n{text.lower()}\n"
    return any(re.search(each, lowered) for each in _TELLING)  # one at a time is far quicker


def _kind(name: str, form: str, entries: list[Entry]) -> Kind:
    if form == "yaml_file":
        tops = {each.keys[1] for each in entries if each.keys[1:]}
        return "compose" if "services" in tops else "other" if "kind" in tops or "jobs" in tops else "helm"
    if name.startswith(("Dockerfile", "Containerfile")):
        return "dockerfile"
    return "dotenv" if form == "dotenv_file" else "cfg" if form == "ini_file" else "other"


def _expanded(entry: Entry, variables: dict[str, str | None]) -> Entry:
    """With the variables that earlier lines have set filled in. Notes the one that it sets."""
    value, took_fallback = words.expand(entry.value or "", variables)
    if entry.key != words.WORD:
        variables[entry.key] = value
    return entry if value is None or took_fallback else replace(entry, value=value)


def _services(entries: list[Entry]) -> dict[str, Service]:
    parts: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.keys[1:2] == ("services",) and entry.keys[3:]:
            parts.setdefault(entry.keys[2], []).append(entry)

    def values(own: list[Entry], key: str, *but: str) -> list[str]:
        return [each.value for each in own if each.keys[3] == key and each.key not in but and each.value]

    return {
        name: Service(
            parses_dags=bool(_PARSES_DAGS.search(" ".join([name, *values(own, "command")]))),
            env_files=tuple(values(own, "env_file", "required", "format")),
            extends="".join(values(own, "extends", "file")),
        )
        for name, own in parts.items()
    }
