"""Finding the paths in a text that may lead to Airflow 2's web server, and what Airflow 3 has for them."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from codemods.airflow.deployment import route_of
from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.deployment import Url
from codemods.facts.syntax import Located
from codemods.formats.entry import Entry
from codemods.read.configuration.commands import Passage
from codemods.read.configuration.options import is_commented

FILLER = "\0"  # for each character of what is filled in later
_LISTS = {"dagrun": "dag_runs", "taskinstance": "task_instances", "variable": "variables", "pool": "pools"}
_LISTS |= {"connection": "connections", "xcom": "xcoms"}
_VIEWS = "tree|grid|graph|gantt|calendar|code|duration|landing_times|tries|dag_details|log|task|xcom|trigger"
_PART = r"[^\s'\"`<>|\\/?#,;()]"
_QUERY = r"[^\s'\"`<>|\\#,()]*"
TELLING = ("api/v1", "api/experimental", "/health", "?dag_id=", "/grid", "/graph", "/list")
_PATH = re.compile(
    rf"(?:/|(?<![\w/.-]))api/(?P<api>v1|experimental)\b(?P<route>(?:/{_PART}*)*)"
    r"|/(?P<health>health)(?![\w/.-])"
    rf"|(?:/|(?<=\0))dags/{_PART}+(?P<view>/(?:grid|graph|gantt))(?![\w/.-])(?:\?(?P<selection>{_QUERY}))?"
    rf"|(?:/admin/airflow)?/(?P<page>{_VIEWS}|rendered-templates)\?(?P<query>(?={_QUERY}\bdag_id=){_QUERY})"
    rf"|/(?P<list>{'|'.join(_LISTS)})/list\b/?(?P<filters>\?)?"
)
_FILLED_IN = re.compile(r"\{\{.*?\}\}|\$+\{[^}\n]*\}|\$+\([^)\n]*\)|\$+\w+")
_BASE = re.compile(r"[^\s'\"`<>=]*$")
_STARTS_THE_SERVER = re.compile(r"(^|airflow )(webserver|api-server)\b")
_LEVELS = {"dag_id": "/dags/", "dag_run_id": "/runs/", "run_id": "/runs/", "task_id": "/tasks/"}
_Host = Literal["airflow", "local", "other", "unknown"]


def read_urls(passage: Passage, source: str) -> Iterator[Url]:
    """`source` is the text as it is written, character for character, with the names of its variables."""
    text = _FILLED_IN.sub(lambda each: FILLER * len(each[0]), passage.text)
    for match in _PATH.finditer(text):
        base = _BASE.search(text, max(match.start() - 200, 0), match.start())
        assert base
        written = source[base.start() : base.end()]
        # What follows the first words of a path may be a secret.
        end = match.end("api") if match["api"] else match.start() + len(match[0].partition("?")[0])
        is_below_another = match["health"] and re.search(r"(?<![:/])/(?!/|airflow$)", base[0])
        if not is_below_another and (host := _host(base[0], written)):
            found = _url(passage, match, passage.place(match.start(), end)[0], host)
            # A variable for the API's address holds the rest of the old path.
            is_partial = match["health"] and re.search(r"(?i)api(?!.?server)", written)
            yield from (replace(each, changes=()) if is_partial else each for each in found)


def read_file_urls(file: Positions, entries: Sequence[Entry]) -> Iterator[Url]:
    """A health check or a probe is about its own container, whatever its host."""
    if not any(each in file.text for each in TELLING):
        return
    is_about_airflow = "airflow" in file.text.lower()
    started = (each for each in entries if _STARTS_THE_SERVER.search(each.value or "") and is_about_airflow)
    servers = {
        each.keys[:index]
        for each in started
        for index, key in enumerate(each.keys)
        if key in ("command", "args")
    }
    checks = {
        each.span: each.keys[:index] in servers
        for each in entries
        for index, key in enumerate(each.keys)
        if key == "healthcheck" or key.endswith("Probe")
    }
    for url in read_urls(
        Passage(file.text, lambda start, end: (file.span_between(start, end), True)), file.text
    ):
        is_ours = next((is_server for span, is_server in checks.items() if span.holds(url.span)), None)
        is_anothers = is_ours is False or (url.kind == "health" and not is_about_airflow)
        if not is_commented(file, url.span):
            yield replace(
                url,
                host="airflow" if is_ours else "unknown" if is_anothers and url.host == "local" else url.host,
            )


def _host(base: str, written: str) -> _Host | None:
    """None for another product's."""
    if ":8974" in base or ":5555" in base:  # the scheduler's own health check, and Flower
        return None
    if re.search("airflow|webserver", written, re.IGNORECASE):
        return "airflow"
    if re.search(r"(localhost|127\.0\.0\.1|0\.0\.0\.0):8080$", base):
        return "local"
    return "other" if re.search(r"//[\w.-]+\.[a-z]+\b", base) else "unknown"


def _url(passage: Passage, match: re.Match[str], span: Span, host: _Host) -> Iterator[Url]:
    def changed(*stretches: tuple[int, int, str]) -> tuple[Located, ...]:
        places = [(*passage.place(start, end), new) for start, end, new in stretches]
        return (
            tuple(Located(new, at) for at, _, new in places) if all(exact for _, exact, _ in places) else ()
        )

    if match["api"]:
        parts = [each for each in match["route"].split("/") if each]
        if match["api"] == "experimental":
            known = (
                each if each in ("dags", "dag_runs", "paused", "tasks", "pools") else "{}" for each in parts
            )
            yield Url("experimental", "/".join(known), span, host)
        elif (route := route_of(parts)) or not "".join(parts).strip(FILLER):
            new = {"health": "v2/monitor/health", "version": "v2/version"}.get(route or "")
            changes = changed((match.start("api"), match.end(), new)) if new else ()
            yield Url("v1", route or "", span, host, changes)
    elif match["health"]:
        yield Url("health", "health", span, host, changed((*match.span("health"), "api/v2/monitor/health")))
    elif match["list"]:
        changes = () if match["filters"] else changed((*match.span(), f"/{_LISTS[match['list']]}"))
        yield Url("page", f"{match['list']}/list", span, host, changes)
    elif match["view"]:
        stretches = _as_path(match, match.start("view"), "selection", ["/runs/", "/tasks/"])
        yield Url("page", f"dags/{{}}{match['view']}", span, host, changed(*stretches))
    else:
        is_of_a_dag = match["page"] not in ("log", "task", "xcom", "trigger", "rendered-templates")
        stretches = _as_path(match, match.start(), "query", ["/dags/", "/runs/", "/tasks/"]) * is_of_a_dag
        yield Url("page", f"{match['page']}?dag_id={{}}", span, host, changed(*stretches))


def _as_path(match: re.Match[str], start: int, query: str, levels: list[str]) -> list[tuple[int, int, str]]:
    """What turns a view and its query into a path.

    The values stay where they are, so their order must fit.
    """
    stretches, at = [], match.start(query)
    for pair in match[query].split("&") if match[query] is not None else ():
        name, _, value = pair.partition("=")
        if value and levels[:1] == [_LEVELS.get(name)]:
            stretches.append((start, at + len(name) + 1, levels.pop(0)))
            start = at + len(pair)
        elif name not in ("tab", "root") or FILLER in value:  # a task opens at its log anyway
            return []
        at += len(pair) + 1
    return stretches + [(start, match.end(), "")] * (start < match.end())
