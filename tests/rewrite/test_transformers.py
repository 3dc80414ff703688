"""What a `Transform` edit can do to a statement, and lines that hold several statements."""

import ast

import libcst as cst
import pytest

from codemods.core.edits import AddLines, Remove, Replace, Transform
from codemods.core.outcome import Change
from codemods.files.source import digest
from codemods.read.python.module import Module
from codemods.rewrite.file import rewrite
from codemods.rewrite.job import Job
from codemods.rewrite.transformer import Transformer


class Indent(Transformer):
    def on_leave(self, original_node, updated_node):
        manager = cst.WithItem(self.expression(self.arguments["manager"]))
        return cst.With([manager], cst.IndentedBlock([updated_node]))


class Unwrap(Transformer):
    def leave_With(self, original_node, updated_node):
        return cst.FlattenSentinel(updated_node.body.body)


def rewritten(tmp_path, source, edits):
    """`edits` gets the path, and a function from a node's code to its span."""
    path, module = tmp_path / "a.py", Module.parse("a.py", source)
    path.write_text(source)

    def span(start):
        nodes = (each for each in ast.walk(module.tree) if isinstance(each, ast.stmt | ast.expr))
        return next(module.span(each) for each in nodes if ast.unparse(each).startswith(start))

    job = Job(str(path), digest(source.encode()), "3.3", (), (), (), {"r": edits(str(path), span)}, False)
    change = rewrite(job)
    assert isinstance(change, Change), change
    return change.after.decode()


def test_a_block_is_indented_with_the_edits_inside_it(tmp_path):
    source = 'def f(x):\n\tif x:\n\t\tprint("""a\n b""", 1)  # why\n\telse:\n\t\tpass\n'

    def edits(path, span):
        indent = Transform(path, span("if x"), f"{__name__}:Indent", (("manager", ("open(x)",)),), True)
        return [indent, Replace(path, span("1"), ("2",))]

    assert rewritten(tmp_path, source, edits) == (
        'def f(x):\n\twith open(x):\n\t\tif x:\n\t\t\tprint("""a\n b""", 2)  # why\n\t\telse:\n\t\t\tpass\n'
    )


def test_a_block_is_replaced_by_several_statements(tmp_path):
    source = "if id:\n    with id:\n        a = 1\n        # next\n        b = (\n            2\n        )\n"

    def edits(path, span):
        return [Transform(path, span("with"), f"{__name__}:Unwrap", is_statement=True)]

    assert (
        rewritten(tmp_path, source, edits) == "if id:\n    a = 1\n    # next\n    b = (\n        2\n    )\n"
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = 1; b = 2; c = 3  # last\n", "a = 1\n# above\nb = 2\n# below\nc = 3  # last\n"),
        ("b = 2; c = 3\n", "# above\nb = 2\n# below\nc = 3\n"),
        (
            "if id:\n  a = (\n1); b = 2  # own\n",
            "if id:\n  a = (\n1)\n  # above\n  b = 2  # own\n  # below\n",
        ),
        ("if id: b = 2\nelse: c = 3\n", "if id:\n    # above\n    b = 2\n    # below\nelse: c = 3\n"),
        ("b = 2;\n", "# above\nb = 2;\n# below\n"),
    ],
)
def test_lines_go_between_statements_that_share_one(tmp_path, source, expected):
    def edits(path, span):
        return [
            AddLines(path, span("b ="), (("# above",),)),
            AddLines(path, span("b ="), (("# below",),), True),
        ]

    assert rewritten(tmp_path, source, edits) == expected


def test_a_statement_is_removed_from_a_shared_line(tmp_path):
    source = "def f(): a = 1; return 2\n"

    assert rewritten(tmp_path, source, lambda path, span: [Remove(path, span("a ="))]) == (
        "def f():\n    pass\n    return 2\n"
    )
