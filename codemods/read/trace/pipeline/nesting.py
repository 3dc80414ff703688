"""How the code treats a DAG that it hands to a SubDagOperator."""

import ast
import io
import tokenize

from codemods.facts.pipeline import Nesting
from codemods.read.python.module import Module, dotted_name
from codemods.read.python.room import room_in
from codemods.read.trace.run import DagState, TaskState


def nesting_of(task: TaskState, dag: DagState, number: int) -> Nesting | None:
    (outer, call), module, made = task.site, dag.call.frame.module, dag.call.node
    keywords = {each.arg: each.value for each in getattr(call, "keywords", ())}
    if not (argument := keywords.get("subdag")):
        return None
    statement, (variable, uses) = outer.statement(call), _uses(module, made)
    holders = [module.parents[each] for each in (made, *uses)]
    given = [each.value for each in holders if type(each) is ast.keyword and each.arg == "dag"]
    entered = [module.statement(each.context_expr) for each in holders if type(each) is ast.withitem]
    is_neighbour = argument in uses and _block(module, made) == _block(module, call)
    return Nesting(
        dag=number,
        variable=variable if all(_is_plain_use(module, each, argument) for each in uses) else "",
        given_at=tuple(sorted(map(module.span, given))),
        blocks=tuple(map(module.span, entered)),
        short_id=_short_id(dag),
        is_beside=is_neighbour or [node for _, node in dag.route[-2:-1]] == [argument],
        is_in_parent=dotted_name(keywords.get("dag", call)) in _entered_around(outer, call),
        indent=outer.lines[statement.lineno - 1][: statement.col_offset] + room_in(outer).indent,
        comments=_comments_around(outer, call, argument),
    )


def _uses(module: Module, made: ast.expr) -> tuple[str, list[ast.Name]]:
    match module.parents[made]:
        case ast.Assign([ast.Name(name)]) | ast.withitem(optional_vars=ast.Name(name)):
            owner = module.scope_of(made).owner(name)
            if owner and len(owner.bindings[name]) == 1:
                return name, owner.uses.get(name, [])
    return "", []


def _is_plain_use(module: Module, use: ast.Name, handed_over: ast.expr) -> bool:
    match module.parents[use]:
        case ast.keyword("dag") | ast.withitem(optional_vars=None) | ast.Return():
            return True
    return use is handed_over


def _block(module: Module, node: ast.expr) -> ast.AST:
    return module.parents[module.statement(node)]


def _short_id(dag: DagState) -> str:
    entry = dag.arguments.entries.get("dag_id")
    nodes = ast.walk(entry.place.node) if entry and entry.place and entry.place.node else ()
    last = dag.dag_id.rpartition(".")[2] if isinstance(dag.dag_id, str) else None
    names = [each.id for each in nodes if type(each) is ast.Name]
    held = ((name, dag.call.frame.variables.get(name)) for name in reversed(names))
    bindings = dag.call.frame.scope.bindings
    return next(
        (
            name
            for name, value in held
            if isinstance(value, str) and value == last and len(bindings[name]) == 1
        ),
        "",
    )


def _entered_around(module: Module, node: ast.expr) -> list[str]:
    """The names in the `with` statements around a node."""
    items = (
        item for _, parent in module.ancestors(node) if type(parent) is ast.With for item in parent.items
    )
    return [name for item in items if (name := dotted_name(item.optional_vars or item.context_expr))]


def _comments_around(module: Module, call: ast.expr, argument: ast.expr) -> tuple[str, ...]:
    whole, inner = module.span(call), module.span(argument)
    text = module.source(whole.through(inner.start)) + "_" + module.source(inner.end.through(whole))
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return tuple(each.string.rstrip() for each in tokens if each.type == tokenize.COMMENT)
