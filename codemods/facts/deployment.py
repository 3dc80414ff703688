"""What a repository's configuration files say about the Airflow that runs it."""

import os
import re
from collections.abc import Iterator

# What `read_requirements` calls a ready-made Airflow, in place of a distribution's name.
FULL_IMAGE, SLIM_IMAGE, OTHER_SITE = "the apache/airflow image", "the slim image", "another Airflow"

SECTIONS = {
    "catchup_by_default": "scheduler",
    "create_cron_data_intervals": "scheduler",
    "dag_ignore_file_syntax": "core",
    "dag_run_conf_overrides_params": "core",
    "default_timezone": "core",
}
_NEVER_CONFIGURATION = (".sql", ".hql", ".html")
_SETTING = re.compile(
    rf"""
    (?P<name>{"|".join(SECTIONS)}) \\?["']?
    (?: (?P<separator> [ \t]*[?:]?[=:] | ,?\s+["']?value["']?[ \t]*[=:] ) | [ \t] ) [ \t]*
    \\?["']? (?:\$\{{\w+:?[-=])? ["']?  # the default of a shell variable stands for the variable
    (?P<value>\w[\w/+-]*) (?![\w/+.(\[-])
    """,
    re.IGNORECASE | re.VERBOSE,
)
_INI_SECTION = re.compile(r"\[(\w+)\]")

_DECLARING_PATH = re.compile(r"requirements|constraints|pyproject\.toml|setup\.|Pipfile|environment\.ya?ml")
_INSTALLS = re.compile(r"\b(?:pip3?|uv|poetry|pipenv)\b.*\b(?:install|add)\b|PIP_ADDITIONAL|pypi_packages")
_REQUIREMENT = re.compile(
    r"""
    (?<![\w/.-]) (?P<name> apache[-_]airflow (?:[-_](?:core|providers[\w.-]*\w))? | pytz ) (?![\w/-])
    [ \t]* (?P<extras>\[[^\]]*\])? ["']? [ \t]*
    (?: =[ \t]* (?P<table>\{[^}]*\}) | (?:=[ \t]*["']|\()? (?P<specifier>[=~^<>! \t]*\d[\d.*,=~<>! \t]*) )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TABLE_VERSION = re.compile(r"""version\s*=\s*["']([^"']*)""")
_TABLE_EXTRAS = re.compile(r"extras\s*=\s*(\[[^\]]*\])")
_SITES = (
    (SLIM_IMAGE, re.compile(r"apache/airflow:slim-(\d+\.\d+)?")),
    (FULL_IMAGE, re.compile(r"apache/airflow:(?!slim)(\d+\.\d+)?")),
    (OTHER_SITE, re.compile(r"composer-[\d.]+-airflow-(\d+(?:\.\d+)?)")),
    # Astronomer's tags name the Airflow version only since Airflow 3.
    (OTHER_SITE, re.compile(r"(?:astro-runtime|azurecr\.io/runtime):(?:(3\.\d+)-)?")),
    (OTHER_SITE, re.compile(r"""airflow_?(?:version|tag)["']?[ \t]*[?:]?[=:][ \t]*["']?(\d+\.\d+)""")),
)


def read_site_settings(path: str, text: str) -> tuple[tuple[str, str, int], ...]:
    """The name, value and line of each setting that a file gives Airflow."""
    lowered = "" if path.endswith(_NEVER_CONFIGURATION) else text.lower()
    if not any(name in lowered for name in SECTIONS):
        return ()
    return tuple(
        (match["name"].lower(), match["value"], _line(text, match))
        for match in _uncommented(_SETTING, text)
        if _is_setting(text, match)
    )


def _is_setting(text: str, match: re.Match[str]) -> bool:
    section, lead = SECTIONS[match["name"].lower()], _lead(text, match).lower()
    if lead.endswith(f"airflow__{section}__"):
        is_read = lead.removesuffix(f"airflow__{section}__").endswith(("$", "${"))
        return not is_read and bool(match["separator"] or lead.lstrip().startswith("env "))
    if not match["separator"]:
        return False
    if lead.strip(" \t\"'"):
        return lead.endswith((f"{section}-", f"{section}."))  # Composer, MWAA and `helm --set`
    return _section_above(text[: match.start() - len(lead)], len(lead) - len(lead.lstrip())) == section


def _section_above(text: str, indent: int) -> str:
    """The `[section]` of airflow.cfg that a key is in, or its parent in a Helm chart's values."""
    for line in reversed(text.splitlines()):
        content = line.strip()
        if header := _INI_SECTION.match(content):
            return header[1]
        if content and content[0] not in "#;" and len(line) - len(line.lstrip()) < indent:
            return re.split(r"\W", content.lstrip("\"'"))[0]
    return ""


def read_requirements(path: str, text: str) -> tuple[tuple[str, str, int], ...]:
    """The name, version specifier and line of each Airflow, provider or image that a file asks for."""
    if path.endswith((*_NEVER_CONFIGURATION, ".lock")):
        return ()
    if path.endswith(".py"):
        return tuple(_distributions(text)) if os.path.basename(path) == "setup.py" else ()
    if _DECLARING_PATH.search(os.sep.join(path.split(os.sep)[-2:])):
        return tuple(_distributions(text))
    lowered = text.lower()
    if "airflow" not in lowered and "runtime:" not in lowered:
        return ()
    installs = ("apache-airflow" in text or "pytz" in text) and _INSTALLS.search(text)
    return (*_sites(lowered), *(_distributions(text) if installs else ()))


def _sites(lowered: str) -> Iterator[tuple[str, str, int]]:
    for name, pattern in _SITES:
        for match in _uncommented(pattern, lowered):
            if not _lead(lowered, match).endswith(("min_", "max_")):
                yield name, f"=={match[1]}" if match[1] else "", _line(lowered, match)


def _distributions(text: str) -> Iterator[tuple[str, str, int]]:
    for match in _uncommented(_REQUIREMENT, text):
        table = match["table"] or ""
        extras = match["extras"] or "".join(_TABLE_EXTRAS.findall(table))
        specifier = match["specifier"] or "".join(_TABLE_VERSION.findall(table))
        name = re.sub(r"[_.]", "-", re.sub(r"""[\s"']""", "", match["name"] + extras)).lower()
        yield name, "".join(specifier.split()).rstrip(","), _line(text, match)


def _uncommented(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    for match in pattern.finditer(text):
        lead = _lead(text, match)
        if "#" not in lead and not lead.lstrip().startswith((";", "//")):
            yield match


def _lead(text: str, match: re.Match[str]) -> str:
    """What stands before a match on its line."""
    return text[text.rfind("\n", 0, match.start()) + 1 : match.start()]


def _line(text: str, match: re.Match[str]) -> int:
    return text.count("\n", 0, match.start()) + 1
