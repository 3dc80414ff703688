"""The project's calls of `xcom_pull` and `xcom_push`."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from codemods.core.edits import AddItem, Code, Edit, Replace
from codemods.core.findings import Finding, Severity, finding
from codemods.facts.syntax import Call, Expr
from codemods.model.project import Project
from codemods.model.usage import Users
from codemods.model.uses import Typed
from codemods.rules.shared.lost_members import MOCKED, is_xcom_call_of_self

RESULT = "return_value"


class XComCall(NamedTuple):
    typed: Typed
    call: Call
    on_operator: bool  # its first argument is the context
    users: Users
    is_tested: bool

    @property
    def name(self) -> str:
        return self.typed.use.name

    def get(self, keyword: str, position: int | None = None) -> Expr | None:
        return self.call.get(keyword, None if position is None else position + self.on_operator)

    def text(self, project: Project, expr: Expr | None) -> str | None:
        typed = self.typed
        scope = typed.template.scope if typed.template else typed.use.scope
        return project.context.constants.of_expr(typed.path, scope, expr)

    def finding(self, severity: Severity, message: str, *edits: Edit) -> Finding:
        differs = MOCKED if edits and self.is_tested else ""
        return finding(
            self.typed.whole, severity, message, *edits, differs=differs, dags=self.users.dag_names
        )

    def adding(self, arguments: Mapping[str, Code]) -> list[Edit]:
        path, call, position = self.typed.path, self.call, self.typed.position
        if not position.setting.editable:
            return []
        if not position.is_in_string:
            return [AddItem(path, call.span, keyword, value) for keyword, value in arguments.items()]
        # Inside a string, where the call keeps its layout.
        added = tuple(
            piece for keyword, value in arguments.items() for piece in (", ", f"{keyword}=", *value)
        )
        if call.arguments:
            return [Replace(path, call.arguments[-1].value.span.end, added)]
        return [Replace(path, call.callee.end.through(call.span), ("(", *added[1:], ")"))]


def is_none(expr: Expr | None) -> bool:
    return expr is not None and expr.kind == "constant" and expr.constant is None


def xcom_calls(project: Project) -> Iterator[XComCall]:
    for typed in project.uses.named("xcom_pull", "xcom_push"):
        is_own_method = any(project.types.definer(each, typed.use.name) for each in typed.holders)
        if typed.use.call and not is_own_method and not project.files[typed.path].is_test:
            is_tested = project.is_run_by_tests(typed)
            users = project.users_of(typed)
            yield XComCall(typed, typed.use.call, is_xcom_call_of_self(typed), users, is_tested)
