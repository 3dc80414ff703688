"""Seeded programs that assemble settings as DAG files do, from inputs that a trace cannot know.

A program is `main.py` and the modules that it imports. Its inputs come from the package `outside`, and it
shows values to `outside.probe`.
"""

import random
import textwrap
from itertools import count

CONSTANTS = ["None", "0", "1", "2", "True", '"a"', '"b"', '"@daily"', '""']
KEYS = ['"a"', '"b"', '"c"']
NAMES = {"scalar": ["s", "t", "u"], "table": ["d", "e"], "row": ["p", "q"], "thing": ["o", "w"]}
START = """
import contextlib, copy, collections, dataclasses, functools
import outside
import shared
from shared import SHARED

class Plain:
    a = None
    b = "b"
    def __init__(self, **given):
        {initialiser}

@dataclasses.dataclass
class Fields:
    a: object = 1
    b: object = None

s, t, u = None, "a", 1
d, e = {{"a": None, "b": 1}}, {{"a": "@daily"}}
p, q = ["a"], [1, 2]
o, w = Plain(), Fields()
"""
INITIALISERS = [
    "pass",
    "self.__dict__.update(given)",
    "vars(self).update(given)",
    'self.a = given.get("a", 2)',
    "[setattr(self, key, value) for key, value in given.items()]",
]
MODULES = {
    "shared.py": 'SHARED = {"a": 1}\nLEVEL = None\ndef raise_level(to):\n    global LEVEL\n    LEVEL = to\n',
    "first.py": 's = "first"\nt = None\n',
    "second.py": '__all__ = ["s"]\ns = "second"\nu = "hidden"\n',
    "meddler.py": 'import shared\nshared.SHARED["a"] = "meddled"\nshared.LEVEL = 2\n',
    "caller.py": "from shared import raise_level\nraise_level(3)\n",
}
# Each field stands for a generated part of that kind, and a capital for a variable of that kind.
FORMS = {
    "scalar": [
        *("{constant}", "{constant}", "{Scalar}", "{Scalar}", "outside.scalar()", "{Table}.get({key})"),
        *("{table}.get({key}, {scalar})", '{Table}.get("a")', "({scalar} if {test} else {scalar})"),
        *("({scalar} or {scalar})", "({scalar} and {scalar})", "{Thing}.a", "{Thing}.b", "len({Row})"),
        *(
            "len({Table})",
            "({Row} or [None])[-1]",
            'f"x{{{Scalar}}}"',
            "str({scalar})",
            "{test}",
            "shared.LEVEL",
        ),
        *(
            'getattr({Thing}, "c", {scalar})',
            "{Table}.setdefault({key}, {scalar})",
            "{Table}.pop({key}, None)",
        ),
        *("Plain.a", "pick({scalar}, **{table})", '"-".join(map(str, {row}))', 'f"{{{Scalar}}}".upper()'),
    ],
    "key": [*KEYS, *KEYS, "outside.key()", '("a" if {test} else "b")', 'f"{{outside.key()}}"'],
    "test": [
        *(
            "outside.flag()",
            "outside.flag()",
            "({scalar} == {constant})",
            "({Scalar} is None)",
            "(not {Scalar})",
        ),
        *("({key} in {Table})", "({scalar} in {Row})", "(len({Row}) > 2)", "(not {Table})", "(not {Row})"),
        *("isinstance({Scalar}, str)", "({test} and {test})"),
    ],
    "table": [
        *("{Table}", "{Table}", "{{{key}: {scalar}}}", '{{"a": {scalar}, **{table}}}', "outside.table()"),
        *(
            '{{**{table}, "b": {scalar}}}',
            "dict({table}, c={scalar})",
            "({table} | {table})",
            "{Table}.copy()",
        ),
        *("copy.deepcopy({Table})", "({table} if {test} else {table})", "SHARED", "merged({table}, {table})"),
        *("{{k: v for k, v in {table}.items() if {test}}}", "dict(zip(outside.keys(), {row}))", "cached()"),
        *("({table} or {table})", "[{{'a': 1}} for _ in [0, *outside.keys()]][0]"),
    ],
    "row": [
        *("{Row}", "{Row}", "[{scalar}, {scalar}]", "[]", "outside.keys()", "({row} + {row})", "{Row}[1:]"),
        *("[{scalar} for _ in {row}]", "[x for x in {row} if {test}]", "list({Table})", "[*{row}, {scalar}]"),
        *(
            "list({Table}.values())",
            "list(reversed({Row}))",
            "({row} if {test} else {row})",
            "sorted({Table})",
        ),
    ],
    "thing": [
        "{Thing}",
        "Plain(**{table})",
        "Fields(a={scalar})",
        "Fields({scalar}, {scalar})",
        "Holder({Table})",
    ],
    "simple": [
        *(
            "{Scalar} = {scalar}",
            "{Scalar} = {scalar}",
            "{Table} = {table}",
            "{Row} = {row}",
            "{Thing} = {thing}",
        ),
        *(
            "{Table}[{key}] = {scalar}",
            "{Table}.update({table})",
            "{Table}.update(a={scalar})",
            "{Table}.clear()",
        ),
        *("{Table} |= {table}", "{Table}.pop({key}, None)", "{Row}.append({scalar})", "{Row}.extend({row})"),
        *(
            "{Row} += {row}",
            "{Row}.insert(0, {scalar})",
            "{Row}[:1] = {row}",
            "del {Row}[:1]",
            "{Row}.reverse()",
        ),
        *(
            "{Thing}.a = {scalar}",
            "setattr({Thing}, {key}, {scalar})",
            "Plain.a = {scalar}",
            "{Row} *= outside.flag()",
        ),
        *(
            "outside.meddle({Table})",
            "outside.meddle({Row})",
            "outside.meddle({Thing})",
            "outside.may_fail()",
        ),
        *(
            "{Scalar}, {Scalar} = {scalar}, {scalar}",
            "{Scalar}, *{Row} = [{scalar}, *{row}]",
            "change({scalar})",
        ),
        *(
            "{test} and ({Scalar} := {scalar})",
            "u = u + 1 if isinstance(u, int) else 0",
            "outside.may_call(reset)",
        ),
        *("shared.LEVEL = {scalar}", "shared.raise_level({scalar})", "globals().update(outside.variables())"),
        *(
            "{Table}.update([({key}, {scalar})])",
            'globals()["t"] = {scalar}',
            "outside.same({Table})[{key}] = 2",
        ),
        *("{Table}['n'] = {Table}.get('n', 0) + 1", "{probe}", "{probe}", "{probe}"),
    ],
    "importing": [
        *("from first import *", "from second import *", "from outside.settings import *", "import meddler"),
        "import caller",
    ],
    "compound": [
        "if {test}:\n{block}",
        "if {test}:\n{block}\nelse:\n{block}",
        "for x in list({row}):\n{loop}",
        "for {Scalar} in outside.keys():\n{loop}\nelse:\n{block}",
        "for k, v in list({table}.items()):\n    {Table}[k] = v",
        "while outside.flag():\n{loop}",
        "try:\n{block}\n    outside.may_fail()\n{block}\nexcept ValueError:\n{block}",
        "try:\n{block}\n    if {test}:\n        raise ValueError\n{block}\nexcept ValueError:\n    pass",
        "try:\n{block}\nfinally:\n{block}",
        "with contextlib.suppress(ValueError):\n{block}\n    outside.may_fail()\n{block}",
        'match {scalar}:\n    case "a":\n        {simple}\n    case {Scalar}:\n        {simple}',
    ],
}
HELPERS = """
class Holder:
    def __init__(self, settings):
        self.a, self.b = settings.get("a"), settings.get("b")

def pick(first, a="default", **others):
    return a or first

def merged(base, over):
    result = dict(base)
    for key, value in over.items():
        result[key] = value
    return result

@functools.cache
def cached():
    return {"a": None}

def reset():
    global s
    s = 2
    d["a"] = "reset"
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.probes = count()
        self.depth = 0
        self.exits = []  # the statements that may end a block here

    def __getitem__(self, kind):
        choose = self.random.choice
        if kind[0].isupper() or (kind in NAMES and self.depth > 4):
            return choose(NAMES[kind.lower()])
        if kind == "constant":
            return choose(CONSTANTS)
        if kind == "probe":
            return self.probe(self[choose(["Scalar", "Table", "Row", "scalar"])])
        if kind in ("block", "loop"):
            return textwrap.indent(self.block(["break", "continue"] if kind == "loop" else []), "    ")
        self.depth += 1
        text = choose(FORMS[kind][: 2 if self.depth > 6 else None]).format_map(self)
        self.depth -= 1
        return text

    def probe(self, code):
        return f"outside.probe({next(self.probes)}, {code})"

    def statement(self):
        chance = self.random.random()
        if chance < 0.04 and "return" not in self.exits:
            return self["importing"]
        return self["compound" if chance < 0.35 and self.depth < 2 else "simple"]

    def block(self, exits):
        outer, self.exits = self.exits, self.exits + exits
        lines = [self.statement() for _ in range(self.random.randint(1, 3))]
        if self.exits and self.random.random() < 0.4:
            leaving = f"if {self['test']}:\n    {self['simple']}\n    {self.random.choice(self.exits)}"
            lines.insert(self.random.randint(0, len(lines)), leaving)
        self.exits = outer
        return "\n".join(lines)

    def main(self):
        variables = [name for names in NAMES.values() for name in names]
        body = f"global {', '.join(variables)}\n" + self.block(["return"]).replace("change(", "str(")
        shown = [*variables[:-2], "o.a", "w.a", "w.b", "SHARED", "shared.LEVEL"]
        parts = [
            START.format(initialiser=self.random.choice(INITIALISERS)),
            HELPERS,
            f"def change(value):\n{textwrap.indent(body, '    ')}",
            *(self.statement() for _ in range(self.random.randint(2, 6))),
            *map(self.probe, shown),
        ]
        return "\n".join(parts) + "\n"


def program(seed):
    return {**MODULES, "main.py": Writer(seed).main()}
