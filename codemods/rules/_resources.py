"""Telling a cleanup from other `all_done` tasks, and finding the task that created what it frees."""

import re
from collections.abc import Iterator
from functools import cache

from codemods.facts.pipeline import Choice, Keyed, Listed, Made, Output, Unknown, Value, is_known
from codemods.facts.syntax import Site
from codemods.model.graph import TaskNode
from codemods.model.project import Project


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FREES = _words("cleanup teardown delete deletion terminate kill destroy purge deprovision shutdown rm")
_MAY_FREE = _words("clean clear drop remove stop release revoke disable pause unmount unlock close")
_CREATES = _words(
    "create make mk mkdir setup provision launch start spin init initialize prepare allocate acquire apply "
    "run export build deploy open mount lock enable grant resume restore submit"
)
_SURELY_CREATES = _words("create make mk mkdir setup provision launch spin allocate acquire")
_TELLS = _words(
    "notify notification alert report email mail slack send summary summarize summarise check verify"
)
_DATA = _words("data dataset record row column value text null duplicate outlier name address string input")
_RESOURCES = _words(
    "tmp temp temporary scratch staging cluster table file folder dir directory bucket instance vm pod job lock "
    "output workspace resource volume snapshot database db schema queue container server session environment "
    "env node pool worker sandbox cache artifact warehouse stack access"
)
_FILLER = _words("up down the a and for of to from task op wait operator final all old previous")
_CLASS_VERBS = re.compile(r"Create|Start|Resume|Launch|Run|Restore|Delete|Terminate|Stop|Pause|Drop|Remove")
_FREEING_CLASS = re.compile(r"(Delete|Terminate|Stop|Pause|Drop|Remove)[A-Z]")
_NAMES_NO_RESOURCE = re.compile(
    r"conn|project|region|zone|location|namespace|task_id|trigger_rule|retr|timeout|pool$|queue$|owner|email|"
    r"callable|callback|^dag$|task_group|doc|impersonation|service_account|^image|^ds$|date"
)
_MAY_FAIL_LATE = re.compile(r"timeout|^wait|_wait|deferrable")
_WAITS = re.compile(r"--wait\b|--timeout\b|\bwait\b|\btimeout \d")
_PATH = r"((?:\{\{.*?\}\}|[^\s;&|])+)"
_MADE_FOLDER, _REMOVED = (
    re.compile(rf"\bmkdir\s+(?:-\w+\s+)*{_PATH}"),
    re.compile(rf"\brm(?:dir)?\s+(?:-\w+\s+)*{_PATH}"),
)
_PAIRING_SCORE = 2


@cache
def _split(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name.rpartition(".")[2]).lower()
    joined = re.sub(r"\b(clean|tear|shut|set)[ _-](up|down)\b", r"\1\2", spaced.replace("_", " "))
    return tuple(
        word.removesuffix("s") if len(word) > 3 and not word.endswith("ss") else word
        for word in re.split(r"[\s-]+", joined)
        if word
    )


def _names(task: TaskNode) -> Iterator[tuple[str, ...]]:
    """The words of its id, then those of its function's name."""
    yield _split(task.fact.task_id)
    if task.fact.function:
        yield _split(task.fact.function.key.partition("#")[0])


def _nouns(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(words) - _FREES - _MAY_FREE - _CREATES - _FILLER


def frees_something(task: TaskNode) -> bool | None:
    """Whether a task is a cleanup. None if only a creator could show it, as for `drop_invoices`."""
    if task.kind == "EmptyOperator" or task.is_branch or task.is_short_circuit:
        return False
    if _FREEING_CLASS.search(task.kind):
        return True
    for words in _names(task):
        verb = next((word for word in words if word in _FREES | _MAY_FREE | _TELLS), None)
        if verb in _TELLS:
            return False
        if verb:
            nouns = _nouns(words)
            if nouns & _RESOURCES:
                return True
            return None if nouns & _DATA or (verb in _MAY_FREE and (nouns or verb != "clean")) else True
    return False


def creates_something(task: TaskNode) -> bool:
    return any(not _SURELY_CREATES.isdisjoint(words) for words in _names(task)) or "Create" in task.kind


def may_fail_after_allocating(task: TaskNode) -> str | None:
    """The argument that shows it."""
    for keyword, given in task.fact.arguments.entries.items():
        if _MAY_FAIL_LATE.search(keyword) and given.value not in (None, False, 0):
            return keyword
        if keyword == "delete_on_error" and given.value is False:
            return keyword
        if keyword == "bash_command" and isinstance(given.value, str) and _WAITS.search(given.value):
            return keyword
    return None


def _arguments(task: TaskNode) -> Iterator[tuple[str, Value]]:
    """Its arguments at any depth, each under the nearest keyword."""
    pending: list[tuple[str, Value]] = [("", task.fact.arguments)]
    for keyword, value in pending:
        if isinstance(value, Keyed):
            pending += (
                (key, given.value)
                for key, given in value.entries.items()
                if not _NAMES_NO_RESOURCE.search(key)
            )
        elif isinstance(value, Listed | Choice):
            pending += (
                (keyword, each) for each in (value.items if isinstance(value, Listed) else value.options)
            )
        elif not isinstance(value, Made):
            yield keyword, value


def _resources(task: TaskNode) -> set[Value]:
    """The argument values that could name a resource."""
    return {
        value
        for _, value in _arguments(task)
        if (isinstance(value, str) and (len(value) > 3 or not is_known(value)))
        or isinstance(value, Output)
        or (isinstance(value, Unknown) and value.identity)
    }


def _folders(task: TaskNode, pattern: re.Pattern[str]) -> set[str]:
    command = task.value("bash_command")
    return (
        {path.strip("\"'").rstrip("/*") for path in pattern.findall(command)}
        if isinstance(command, str)
        else set()
    )


def pulls_from(project: Project, task: TaskNode, source: TaskNode) -> bool:
    """Whether a task takes the other's XCom, as an argument or by `xcom_pull` in Python or Jinja."""
    for _, value in _arguments(task):
        if isinstance(value, Output) and task.siblings[value.task] is source:
            return True
        if (
            isinstance(value, str)
            and "xcom_pull" in value
            and re.search(rf"""["']{re.escape(source.fact.task_id)}["']""", value)
        ):
            return True
    function = task.fact.function
    accesses = project.files[function.path].accesses if function and function.path in project.files else ()
    calls = (
        step.call for access in accesses if function and access.scope == function.key for step in access.steps
    )
    return any(
        call and (ids := call.get("task_ids", 0)) and ids.constant == source.fact.task_id for call in calls
    )


def _score(project: Project, cleanup: TaskNode, candidate: TaskNode) -> int:
    """How much speaks for `candidate` as the creator."""
    shares = bool(_resources(cleanup) & _resources(candidate))
    takes_result = pulls_from(project, cleanup, candidate)
    score = 4 * bool(_folders(cleanup, _REMOVED) & _folders(candidate, _MADE_FOLDER))
    verb = _CLASS_VERBS.search(candidate.kind)
    if verb and not _FREEING_CLASS.search(candidate.kind) and _FREEING_CLASS.search(cleanup.kind):
        if _CLASS_VERBS.sub("", candidate.kind) == _CLASS_VERBS.sub("", cleanup.kind):
            mine = dict(_arguments(candidate))
            named = [
                (mine[k], v)
                for k, v in _arguments(cleanup)
                if k in mine and k.endswith(("name", "identifier"))
            ]
            if any(
                a != b and isinstance(a, str) and isinstance(b, str) and "{{" not in a + b for a, b in named
            ):
                return 0
            score += 3
    if not (
        score or creates_something(candidate) or any(_CREATES & set(words) for words in _names(candidate))
    ):
        return 0
    own, other = _nouns(next(_names(cleanup))), _nouns(next(_names(candidate)))
    mirrors = 3 if own and own == other else 1 if own and other and (own < other or other < own) else 0
    if score or creates_something(candidate):
        return score + mirrors + bool(mirrors) + 2 * takes_result + 2 * shares
    # "run", "export" and the like also name plain work, so they need more than one sign, or the very same noun.
    signs = bool(mirrors) + takes_result + shares
    return mirrors + signs - 1 if mirrors == 3 or signs > 1 else 0


def creators(project: Project, cleanup: TaskNode, candidates: list[TaskNode]) -> list[TaskNode]:
    """The tasks among `candidates` that created what `cleanup` frees. Empty unless that is clear."""
    plain = (
        each
        for each in candidates
        if not ("ensor" in each.kind or each.kind == "EmptyOperator" or each.is_branch)
    )
    scores = {each: _score(project, cleanup, each) for each in plain if each.fact.role != "teardown"}
    best = max(scores.values(), default=0)
    tied = [each for each, score in scores.items() if score == best >= _PAIRING_SCORE]
    # Of a chain the first counts, since the teardown runs only if a setup succeeded.
    return [each for each in tied if len(tied) == 1 or set(tied).isdisjoint(each.walk(downwards=False))]


def named_creator(project: Project, cleanup: TaskNode) -> tuple[str, Site] | None:
    """What a `# airflow-codemods: setup=...` comment on or above the cleanup says, and where."""
    fact = cleanup.fact
    for site in (fact.site, fact.inner):
        for comment in project.files[site.path].comments:
            match = re.search(r"airflow-codemods:\s*setup=([\w.,-]+)", comment.text)
            if match and site.span.line - comment.alone <= comment.span.line <= site.span.end_line:
                return match[1], Site(site.path, comment.span)
    return None
