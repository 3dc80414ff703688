"""Finding the task that created what a cleanup frees."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.facts.pipeline import Choice, Keyed, Listed, Made, Output, Unknown, Value, is_known
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.teardown import cleanups

_NAMES_NO_RESOURCE = re.compile(
    r"conn|project|region|zone|location|namespace|task_id|trigger_rule|retr|timeout|^pool$|^queue$|owner|"
    r"email|callable|callback|^dag$|task_group|^doc|impersonation|service_account|^image|^ds$|date"
)
_PROGRAMS = ("bash_command", "command", "cmds", "python")
_IDENTIFIES = ("name", "identifier", "_id")
_WORD = r"(?:\{\{.*?\}\}|[^\s;&|<>])+"
_MAKES_FOLDERS = re.compile(rf"\bmkdir((?: +{_WORD})+)")
_REMOVES = re.compile(rf"\brm(?:dir)?((?: +{_WORD})+)")
_TABLE = r"(?:table|schema|database|view)\s+(?:if\s+(?:not\s+)?exists\s+)?((?:\{\{.*?\}\}|[^\s;(,])+)"
_MAKES_TABLE = re.compile(rf"\bcreate\s+(?:\w+\s+){{0,3}}{_TABLE}", re.IGNORECASE)
_DROPS_TABLE = re.compile(rf"\bdrop\s+{_TABLE}", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<=["'])[^"'\s]+(?=["'])""")
_CREATOR_COMMENT = re.compile(r"airflow-codemods:\s*setup=([\w.-]+(?:,\s*[\w.-]+)*)")


class Evidence(NamedTuple):
    """What speaks for one task as the creator of what a cleanup frees."""

    removes_what_it_made: bool
    counterparts: bool
    same_noun: bool
    similar_noun: bool
    takes_its_result: bool
    shares_an_argument: bool
    surely_creates: bool

    @property
    def is_telling(self) -> bool:
        """Whether it would show a doubtful task to be a cleanup."""
        return self.removes_what_it_made or self.counterparts or self.same_noun

    @property
    def rests_on_its_noun(self) -> bool:
        return not (
            self.surely_creates or self.removes_what_it_made or self.counterparts or self.takes_its_result
        )

    @property
    def score(self) -> int:
        """Zero unless it is enough to pair the two."""
        hints = self.similar_noun + self.takes_its_result + self.shares_an_argument
        if not (self.is_telling or hints >= (1 if self.surely_creates else 2)):
            return 0
        telling = self.removes_what_it_made + self.counterparts + self.same_noun
        return 4 * telling + 2 * hints + self.surely_creates


class Resources:
    """What one task's arguments say about the things that it touches."""

    def __init__(self, project: Project, task: TaskNode) -> None:
        self._project, self._task = project, task

    @cached_property
    def may_be_a_creator(self) -> bool:
        task = self._task
        sounds_like_one = cleanups.surely_creates(task) or cleanups.may_create(task)
        return cleanups.could_create(task) and (sounds_like_one or bool(self.made))

    @cached_property
    def pulled(self) -> set[str]:
        """The ids of the tasks whose XCom it takes, as an argument or by `xcom_pull` in Python or Jinja."""
        ids = set()
        for _, value in self.arguments:
            if isinstance(value, Output):
                ids.add(self._task.siblings[value.task].fact.task_id)
            elif isinstance(value, str) and "xcom_pull" in value:
                ids.update(_QUOTED.findall(value))
        function = self._task.fact.function
        if function and function.path in self._project.files:
            uses = (
                each for each in self._project.files[function.path].flows.uses if each.name == "xcom_pull"
            )
            named = (
                each.call.get("task_ids", 0) for each in uses if each.call and each.scope == function.key
            )
            ids.update(str(each.constant) for each in named if each and each.kind == "constant")
        return ids

    @cached_property
    def arguments(self) -> list[tuple[str, Value]]:
        return list(_flattened(self._task.fact.arguments))

    @cached_property
    def names(self) -> set[Value]:
        """The values that could name a resource."""
        return {
            value
            for keyword, value in self.arguments
            if (
                isinstance(value, str)
                and keyword not in _PROGRAMS
                and (len(value) > 3 or not is_known(value))
            )
            or isinstance(value, Output)
            or (isinstance(value, Unknown) and value.identity)
        }

    @cached_property
    def made(self) -> set[str]:
        """The folders and tables that its shell command or SQL makes."""
        return self._operands("bash_command", _MAKES_FOLDERS) | self._operands("sql", _MAKES_TABLE)

    @cached_property
    def removed(self) -> set[str]:
        return self._operands("bash_command", _REMOVES) | self._operands("sql", _DROPS_TABLE)

    def _operands(self, keyword: str, command: re.Pattern[str]) -> set[str]:
        scripts = (value for name, value in self.arguments if name == keyword and isinstance(value, str))
        operands = " ".join(found for script in scripts for found in command.findall(script))
        names = (word.strip("\"'`").rstrip("/*") for word in re.findall(_WORD, operands))
        return {name for name in names if name and not name.startswith("-")}

    def names_another(self, other: "Resources") -> bool:
        """Whether the two give different names under the same keyword, as for two clusters."""
        own = {keyword: value for keyword, value in self.arguments if keyword.endswith(_IDENTIFIES)}
        pairs = ((own.get(keyword), value) for keyword, value in other.arguments)
        plain = (
            pair for pair in pairs if all(isinstance(each, str) and "xcom_pull" not in each for each in pair)
        )
        return any(first != second for first, second in plain)


def _flattened(arguments: Keyed) -> Iterator[tuple[str, Value]]:
    """Arguments at any depth, each under the nearest keyword."""
    pending: list[tuple[str, Value]] = [("", arguments)]
    for keyword, value in pending:
        if isinstance(value, Keyed):
            entries = value.entries.items()
            pending += ((key, given.value) for key, given in entries if not _NAMES_NO_RESOURCE.search(key))
        elif isinstance(value, Listed):
            pending += ((keyword, each) for each in value.items)
        elif isinstance(value, Choice):
            pending += ((keyword, each) for each in value.options)
        elif not isinstance(value, Made):
            yield keyword, value


class Pairing:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._resources: dict[TaskNode, Resources] = {}

    def _of(self, task: TaskNode) -> Resources:
        if task not in self._resources:
            self._resources[task] = Resources(self._project, task)
        return self._resources[task]

    def only_removes(self, task: TaskNode) -> bool:
        """Whether its shell command or SQL removes something, and makes nothing in its place."""
        own = self._of(task)
        return bool(own.removed) and not own.made

    def pulls_from(self, task: TaskNode, source: TaskNode) -> bool:
        return source.fact.task_id in self._of(task).pulled

    def evidence(self, cleanup: TaskNode, candidates: Iterable[TaskNode]) -> dict[TaskNode, Evidence]:
        """For each candidate that could be the creator."""
        found, freed = {}, self._of(cleanup)
        for task in candidates:
            own = self._of(task)
            if not own.may_be_a_creator:
                continue
            removes_it = not freed.removed.isdisjoint(own.made)
            counterparts = cleanups.are_counterparts(task, cleanup)
            makes_another = (
                own.made and freed.removed and not removes_it and all(map(is_known, own.made | freed.removed))
            )
            if makes_another or (counterparts and own.names_another(freed)):
                continue
            if not (removes_it or counterparts) and cleanups.makes_a_product(task, cleanup):
                continue
            found[task] = Evidence(
                removes_it,
                counterparts,
                cleanups.mirror_exactly(task, cleanup),
                cleanups.mirror_loosely(task, cleanup),
                self.pulls_from(cleanup, task),
                not own.names.isdisjoint(freed.names),
                cleanups.surely_creates(task) and not cleanups.makes_a_description(task),
            )
        return {task: evidence for task, evidence in found.items() if evidence.score}

    def creators(self, cleanup: TaskNode, found: dict[TaskNode, Evidence]) -> list[TaskNode]:
        """The likeliest of the tasks in `found`. Empty unless that is clear."""
        # In `create_gpu_cluster >> prepare_cluster`, the closer name belongs to the later step.
        makers = [
            task for task, evidence in found.items() if evidence.surely_creates and evidence.similar_noun
        ]
        found = {
            task: evidence
            for task, evidence in found.items()
            if not (makers and evidence.rests_on_its_noun) or task.ancestors.isdisjoint(makers)
        }
        best = max((evidence.score for evidence in found.values()), default=0)
        tied = [task for task, evidence in found.items() if evidence.score == best]
        # A resource that was freed on the way has been made again.
        freed = [each for each in cleanup.ancestors if each.trigger_rule == "all_done"] if tied[1:] else []
        remade = [task for task in tied if not any(self._frees(each, task) for each in freed)]
        tied = remade or tied
        # Of a chain the first counts, so that the others lie within the pair.
        first = [task for task in tied if len(tied) == 1 or task.ancestors.isdisjoint(tied)]
        first.sort(key=lambda task: task.route)
        is_vague = not any(found[task].is_telling or found[task].similar_noun for task in first)
        return [] if first and is_vague and self._is_used_without(first, cleanup) else first

    def _frees(self, task: TaskNode, creator: TaskNode) -> bool:
        return creator in task.ancestors and bool(self.evidence(task, [creator]))

    def _is_used_without(self, creators: list[TaskNode], cleanup: TaskNode) -> bool:
        """Whether a task that need not wait for the creators also touches what the cleanup frees."""
        names = self._of(cleanup).names
        waiting = (each for creator in creators for each in creator.walk(downwards=True))
        others = cleanup.ancestors.difference(creators, waiting)
        return any(not names.isdisjoint(self._of(task).names) for task in others)

    def named_creators(self, cleanup: TaskNode) -> list[str] | None:
        """What a `# airflow-codemods: setup=...` comment on or above the cleanup says."""
        fact = cleanup.fact
        for site in (*reversed(cleanup.route), fact.inner):
            for comment in self._project.files[site.path].comments:
                match = _CREATOR_COMMENT.search(comment.text)
                first_line = site.span.line - comment.alone
                if match and first_line <= comment.span.line <= site.span.end_line:
                    return [name.strip() for name in match[1].split(",")]
        return None
