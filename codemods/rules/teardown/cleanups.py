"""Telling a cleanup from other `all_done` tasks, and a creator from other work, by what they are called."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from codemods.model.graph import TaskNode

Words = tuple[str, ...]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FREES = _words(
    "cleanup teardown delete deletion terminate termination kill destroy purge deprovision decommission "
    "shutdown spindown rm rmdir"
)
_FREES_AT_THE_END = _words("drop remove revoke disable unmount unlock detach")
_MAY_FREE = _FREES_AT_THE_END | _words("clean clear wipe stop release pause suspend close scaledown")
_SETS_UP = _words("setup provision init initialize prepare")
_SCAFFOLDS = _words("setup provision tmp temp temporary scratch")
_SURELY_CREATES = _words("create make mk mkdir setup provision launch spin spinup allocate acquire")
_MAY_CREATE = _SETS_UP | _words(
    "start apply run export build deploy open mount lock enable grant resume restore submit add attach "
    "authorize upload download stage scaleup"
)
_TELLS = _words(
    "notify notification alert report email mail slack send summary summarize summarise check verify "
    "validate trigger mark announce audit skip"
)
_OUTCOMES = _words("done complete completed finished status failed failure success")
_WAITS = _words("wait await poll monitor watch sensor")
# What data cleaning removes.
_DIRT = _words("record row column value text null duplicate dupe outlier name address string invalid")
_DATA = _words("data dataset input")
_RESOURCES = _words(
    "tmp temp temporary scratch staging cluster table file folder dir directory bucket instance vm pod job "
    "lock output workspace resource volume snapshot database db schema queue container server session "
    "environment env node pool worker sandbox cache artifact warehouse stack access xcom"
)
_DESCRIPTIONS = _words("config configuration spec plan list manifest user index backup id path")
_FILLER = _words("up down the and for of to from task op wait operator final all old previous")
# What the work leaves behind on purpose.
_PRODUCTS = _words("final result target prod production published summary report")

_CREATING_CLASS = re.compile(r"(?:Create|Insert|Start|Resume|Launch|Run|Restore)(?:Empty|External)?(?=[A-Z])")
_FREEING_CLASS = re.compile(r"(?:Delete|Terminate|Stop|Pause|Drop|Remove)(?=[A-Z])")
_IDLE_CLASS = re.compile(r"^Empty|Email|Slack|Discord|Telegram|Teams|Notif|TriggerDagRun")


class Verdict(Enum):
    NO = auto()
    IF_PAIRED = auto()  # only a matching creator would show it, as for `close_session`
    YES = auto()


@cache
def _split(name: str) -> Words:
    own = re.sub(r"__\d+$", "", name.rpartition(".")[2])
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]", " ", own).lower()
    joined = re.sub(r"\b(clean|tear|shut|set|spin|scale) (up|down)\b", r"\1\2", spaced)
    singular = re.sub(r"(?<=\S{3})(?<![su])s(?!\S)", "", joined)
    return tuple(singular.split())


def _names(task: TaskNode) -> Iterator[Words]:
    """The words of its id, then those of its function's name."""
    yield _split(task.fact.task_id)
    if task.fact.function:
        yield _split(task.fact.function.key.partition("#")[0])


@cache
def _nouns(words: Words) -> Words:
    verbs = (_FREES, _MAY_FREE, _SURELY_CREATES, _MAY_CREATE, _FILLER)
    return tuple(word for word in words if not any(word in kind for kind in verbs))


def _has(task: TaskNode, wanted: frozenset[str]) -> bool:
    return any(not wanted.isdisjoint(words) for words in _names(task))


def _class_name(task: TaskNode) -> str:
    return (task.fact.subclass.key if task.fact.subclass else task.kind).removesuffix("Async")


def _only_directs(task: TaskNode) -> bool:
    return task.is_branch or task.is_short_circuit or bool(_IDLE_CLASS.search(task.kind))


def frees_something(task: TaskNode) -> Verdict:
    if _only_directs(task) or "Sensor" in task.kind:
        return Verdict.NO
    if _FREEING_CLASS.search(_class_name(task)):
        return Verdict.YES
    for words in _names(task):
        verb = next((word for word in words if word in _FREES or word in _MAY_FREE or word in _TELLS), None)
        if verb in _TELLS:
            return Verdict.NO
        if verb:
            return _judge_name(task, verb, words)
    return Verdict.NO


def _judge_name(task: TaskNode, verb: str, words: Words) -> Verdict:
    nouns = set(_nouns(words))
    following = (each for each in task.downstream if each.trigger_rule == "all_success")
    feeds_work = any(not (_only_directs(each) or _has(each, _TELLS)) for each in following)
    if words[-1] in _OUTCOMES:
        return Verdict.NO
    if nouns & _DIRT or (words[-1] in _TELLS and "and" not in words):
        return Verdict.IF_PAIRED
    if verb in _FREES:
        return Verdict.IF_PAIRED if nouns & _DATA and feeds_work else Verdict.YES
    if verb == "clean" and nouns and (feeds_work or nouns & _DATA) and not nouns & {"tmp", "temp"}:
        return Verdict.NO
    if nouns & _RESOURCES or (verb == "clean" and not nouns and not feeds_work):
        return Verdict.YES
    if verb == "clean":
        return Verdict.NO if nouns else Verdict.IF_PAIRED
    return Verdict.YES if verb in _FREES_AT_THE_END and not feeds_work else Verdict.IF_PAIRED


def could_create(task: TaskNode) -> bool:
    """False for a task that only waits, tells or directs, whatever else it is called."""
    first_word = _split(task.fact.task_id)[:1]
    is_passive = "sensor" in task.kind.lower() or not (_WAITS | _TELLS).isdisjoint(first_word)
    return not (is_passive or _only_directs(task) or task.fact.role == "teardown")


def surely_creates(task: TaskNode) -> bool:
    return _has(task, _SURELY_CREATES) or "Create" in _class_name(task)


def makes_a_description(task: TaskNode) -> bool:
    """Like `create_cluster_report`, which may be given the cluster's name but does not make it."""
    return not (_TELLS | _DESCRIPTIONS).isdisjoint(_split(task.fact.task_id)[-1:])


def may_create(task: TaskNode) -> bool:
    """Its verb, such as "run" or "export", also names plain work."""
    return _has(task, _MAY_CREATE) or bool(_CREATING_CLASS.search(_class_name(task)))


def are_counterparts(creator: TaskNode, cleanup: TaskNode) -> bool:
    """Whether their classes are a pair, like EmrCreateJobFlowOperator and EmrTerminateJobFlowOperator."""
    freed, verbs = _FREEING_CLASS.subn("", _class_name(cleanup))
    return bool(verbs) and _CREATING_CLASS.sub("", _class_name(creator)) == freed


def makes_a_product(creator: TaskNode, cleanup: TaskNode) -> bool:
    """Like `create_final_table`, which `drop_table` does not undo."""
    return bool(_PRODUCTS.intersection(_split(creator.fact.task_id)) - set(_split(cleanup.fact.task_id)))


def mirror_exactly(creator: TaskNode, cleanup: TaskNode) -> bool:
    """Like `create_queue` and `delete_queue`, or `setup` and `cleanup`."""
    made, freed = (set(_nouns(_split(task.fact.task_id))) for task in (creator, cleanup))
    return made == freed and (bool(made) or _has(creator, _SETS_UP | _SURELY_CREATES))


def mirror_loosely(creator: TaskNode, cleanup: TaskNode) -> bool:
    """Like `create_spark_cluster` and `delete_cluster`, but not `create_cluster_report`."""
    shorter, longer = sorted((_nouns(_split(task.fact.task_id)) for task in (creator, cleanup)), key=len)
    if not shorter:
        # One of the two names nothing, as in `setup_env` and `cleanup`.
        is_scaffolding = _has(creator, _SCAFFOLDS) and _RESOURCES.issuperset(longer)
        return bool(longer) and is_scaffolding
    if not set(shorter) < set(longer):
        return False
    last_shared = max(map(longer.index, shorter))
    return (_TELLS | _DIRT | _DESCRIPTIONS).isdisjoint(longer[last_shared + 1 :])
