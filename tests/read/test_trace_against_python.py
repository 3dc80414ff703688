"""Whatever the trace calls known must be so when CPython runs the program, for any inputs.

`PYTHONPATH=tests python tests/read/test_trace_against_python.py FIRST LAST` tries more seeds.
"""

import builtins
import copy
import random
import sys
import types
from collections import defaultdict

import pytest
from generated_programs import program

from codemods.read.python.locate import Locator
from codemods.read.python.module import Module
from codemods.read.trace import library
from codemods.read.trace.containers import Seq, Table
from codemods.read.trace.interpreter import Interpreter
from codemods.read.trace.tracer import Tracer
from codemods.read.trace.values import OneOf, Opaque, Text, fits, is_constant

ROOT = "/project"
INPUTS = 25


def outside(seed, seen):
    """The package that a trace cannot see into, with one choice of behaviours."""
    chance = random.Random(seed)

    def scalar():
        return chance.choice([None, 0, 3, "a", "z", ""])

    def keys():
        return chance.choices("abc", k=chance.randint(0, 4))

    def meddle(value):
        if isinstance(value, list):
            value[:1] = keys()
        else:
            entries = value if isinstance(value, dict) else vars(value)
            entries.update({key: scalar() for key in keys()})
            entries.pop("c", None)

    def may_fail():
        if chance.random() < 0.3:
            raise ValueError

    def variables():
        return {name: scalar() for name in "st" if chance.random() < 0.5}

    return types.SimpleNamespace(
        scalar=scalar,
        keys=keys,
        meddle=meddle,
        may_fail=may_fail,
        variables=variables,
        settings=types.SimpleNamespace(**variables()),
        flag=lambda: chance.random() < 0.5,
        key=lambda: chance.choice("abc"),
        table=lambda: {key: scalar() for key in keys()},
        may_call=lambda function: chance.random() < 0.5 and function(),
        same=lambda value: value,
        probe=lambda number, value: seen.append((number, copy.deepcopy(value))),
    )


def executed(codes, seed):
    """What the probes see in CPython. Nothing if the program fails, as it then builds no DAG."""
    seen = []
    modules = {"outside": (package := outside(seed, seen)), "outside.settings": package.settings}

    def load(name, *details):
        if name not in modules and f"{name}.py" in codes:
            modules[name] = module = types.ModuleType(name)
            vars(module).update(__builtins__={**vars(builtins), "__import__": load}, __name__=__name__)
            exec(codes[f"{name}.py"], vars(module))
        return modules.get(name) or __import__(name)

    try:
        load("main")
    except (ValueError, TypeError, KeyError, AttributeError, RuntimeError):
        return []
    return seen


def traced(files):
    claims = defaultdict(list)

    class Probed(Interpreter):
        def call(self, callee, call):
            if getattr(callee, "dotted", "") != "outside.probe":
                return super().call(callee, call)
            number, value = call.arguments
            return claims[number].append(library.copied(self.run, value, deep=True))

    modules = {f"{ROOT}/{name}": Module.parse(f"{ROOT}/{name}", text) for name, text in files.items()}
    Probed(Tracer(Locator(ROOT, modules), modules.get)).execute_module(modules[f"{ROOT}/main.py"])
    return claims


def covers(claim, real):
    kind = type(claim)
    if kind is OneOf:
        return any(covers(option, real) for option in claim.options)
    if kind is Text:
        return fits(claim, real)
    if kind is Seq and isinstance(real, claim.kind):
        if claim.open:
            return all(any(covers(item, each) for item in claim.items) for each in real)
        return len(claim.items) == len(real) and all(map(covers, claim.items, real))
    if kind is Table and isinstance(real, dict):
        entries = claim.entries
        has_the_sure = all(key in real for key, entry in entries.items() if entry.certain)
        return has_the_sure and all(
            covers(entries[k].value, v) if k in entries else claim.open for k, v in real.items()
        )
    if is_constant(claim):
        return kind is type(real) and claim == real
    return kind not in (Seq, Table)


def is_known(claim):
    return all(map(is_known, claim.options)) if type(claim) is OneOf else type(claim) is not Opaque


def wrong_claims(files):
    """The probes that saw what the trace ruled out, how many saw something, and how many it knew."""
    codes = {name: compile(text, name, "exec") for name, text in files.items()}
    claims, seen = traced(files), [each for inputs in range(INPUTS) for each in executed(codes, inputs)]
    wrong = {
        number: real for number, real in seen if not any(covers(claim, real) for claim in claims[number])
    }
    probed = {number for number, _ in seen}
    return wrong, len(probed), sum(all(map(is_known, claims[number])) for number in probed)


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_what_the_trace_knows_is_so(first):
    results = {seed: wrong_claims(program(seed)) for seed in range(first, first + 100)}

    assert {seed: wrong for seed, (wrong, _, _) in results.items() if wrong} == {}
    # A trace that knew nothing would never be wrong.
    probed, known = (sum(result[column] for result in results.values()) for column in (1, 2))
    assert known > 0.5 * probed > 500


CLASSES = """
import collections, dataclasses, enum, functools, itertools, outside

class Colour(enum.Enum):
    RED = "r"
    BLUE = "b"

@dataclasses.dataclass
class Job:
    name: str
    tags: list = dataclasses.field(default_factory=list)
    size: int = dataclasses.field(default=2)

    def __post_init__(self):
        self.title = self.name.upper()

    @property
    def label(self):
        return f"{self.name}-{self.size:03}"

    @classmethod
    def kind(cls):
        return cls.__name__

class Base:
    def greet(self):
        return "base"

class Child(Base):
    def greet(self):
        return super().greet() + "/" + self.__class__.__name__

groups = collections.defaultdict(list)
groups["a"].append(1)
"""
KNOWN = [
    *("Job('a').label", "Job('a').title", "Job('a').tags", "Job.kind()", "Child().greet()"),
    *("[each.value for each in Colour]", "Colour.RED == Colour.BLUE", "dict(groups)", "{(1, 2): 3}[1, 2]"),
    *("'a,b'.split(',')", "[1, 2].copy()", "list(range(1, 6, 2))", "list(enumerate('ab', 1))"),
    *("list(zip('ab', [1, 2]))", "list(itertools.product('a', [1, 2]))", "'abc'[1]", "(lambda x: x + 1)(1)"),
    *("isinstance([], (dict, list))", "isinstance(Child(), Base)", "isinstance({}, dict)", "1 is True"),
    *("isinstance(None, collections.abc.Mapping)", "Child.greet.__name__", "[(last := n) for n in (1, 2)]"),
]
UNKNOWN = [
    *("Job(outside.key()).title", "'a'.center(outside.scalar() and 3 or 5)", "[1, 2].index(2)"),
    *("list(range(len(outside.keys())))", "'%(a)s' % {'a': outside.key()}", "list(reversed([1, 2]))"),
    *("list(zip(*[outside.keys()]))", "isinstance(Job('a'), collections.abc.Sized)"),
]


@pytest.mark.parametrize("expression", KNOWN + UNKNOWN)
def test_classes_and_the_standard_library(expression):
    files = {"main.py": f"import collections.abc\n{CLASSES}\noutside.probe(0, {expression})\n"}

    wrong, probed, known = wrong_claims(files)

    assert (wrong, probed) == ({}, 1)
    assert known or expression in UNKNOWN


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        if wrong := wrong_claims(program(seed))[0]:
            print(seed, wrong)
