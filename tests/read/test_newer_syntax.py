"""Syntax that is newer than the Python that runs the tool."""

import ast
import io
import json
import re
import sys
import tokenize
from pathlib import Path

import pytest

from codemods.read.python.newer_syntax import Lowered
from codemods.read.python.parsing import for_this_python, needed_python, parse, unparse
from codemods.verify.installation import python_for_syntax
from codemods.verify.layout import Tree
from tests.harness import write_files

DATA = Path(__file__).parents[1] / "data"
SAMPLES = (DATA / "newer_syntax.txt").read_text(encoding="utf-8")
# Each sample starts with a comment that names the first version to parse it.
BY_VERSION = [(int(each[4:6]), each) for each in re.split(r"(?m)^(?=# 3\.)", SAMPLES)[1:]]


def outline(tree):
    """Every node, with its place and plain values. `newer_syntax.json` is this of Python 3.14's own tree."""

    def described(node):
        place = (getattr(node, name, 0) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset"))
        values = (value for _, value in ast.iter_fields(node) if isinstance(value, str | int))
        return " ".join([type(node).__name__, *map(str, place), *map(repr, values)])

    def walk(node):
        yield described(node)
        fields = dict.fromkeys((*(name for name in node._fields if name != "type_params"), "type_params"))
        if "TypeVar" in type(node).__name__ or type(node).__name__ == "ParamSpec":
            fields["default_value"] = None
        for value in (getattr(node, name, None) for name in fields):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and child._attributes + child._fields:
                    yield from walk(child)

    return list(walk(tree))


def test_the_tree_is_that_of_the_newest_python():
    assert outline(Lowered(SAMPLES).tree()) == json.loads((DATA / "newer_syntax.json").read_text())


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize(("minor", "sample"), BY_VERSION, ids=range(len(BY_VERSION)))
def test_each_construct_is_parsed_compiled_and_dated(minor, sample):
    assert unparse(parse(sample))
    assert needed_python(sample) == ((3, minor) if minor > sys.version_info.minor else None)
    lowered = for_this_python(sample)
    compile(lowered, "sample", "exec")
    tokens = tokenize.generate_tokens(io.StringIO(lowered).readline)
    comments = [each for each in tokens if each.type == tokenize.COMMENT]
    assert len(comments) == sample.count("#")
    for comment in comments:
        assert sample.split("\n")[comment.start[0] - 1][comment.start[1] :] == comment.string


@pytest.mark.parametrize("text", ['print f"{a["b"]}"', 'x = f"{a["b"]"', "def f[](): ...", "x = ${name}"])
def test_what_no_python_parses_is_still_an_error(text):
    with pytest.raises(SyntaxError):
        parse(text)
    assert needed_python(text) is None


def test_verify_asks_for_the_python_that_the_syntax_needs(tmp_path):
    tree = Tree(tmp_path, (Path("."),), (), ())
    python_2 = "try:\n    pass\nexcept KeyError, error:\n    pass\n"
    write_files(tmp_path, {"broken.py": 'x = f"{"', "old.py": python_2})
    assert python_for_syntax(tree) == ""
    write_files(tmp_path, {"dag.py": b"type Rows = list[int]\r\n"})
    assert python_for_syntax(tree) == (">=3.12" if sys.version_info < (3, 12) else "")
