"""Marking a task as a setup or a teardown. The argument `marker` is the call, as in `as_setup()`."""

import libcst as cst

from codemods.rewrite.transformer import Transformer


class Mark(Transformer):
    """Call the marker on the expression that makes a task."""

    def marked(self, task: cst.BaseExpression) -> cst.Call:
        marker = cst.ensure_type(self.expression(self.arguments["marker"]), cst.Call)
        return marker.with_changes(func=cst.Attribute(task, cst.ensure_type(marker.func, cst.Name)))

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.Call:
        return self.marked(updated_node)

    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.Call:
        return self.marked(updated_node)


class MarkInPlaceOfRule(Mark):
    """Turn the statement `task.trigger_rule = ...` into a call of the marker."""

    def leave_SimpleStatementLine(
        self, original_node: cst.SimpleStatementLine, updated_node: cst.SimpleStatementLine
    ) -> cst.SimpleStatementLine:
        target = cst.ensure_type(updated_node.body[0], cst.Assign).targets[0].target
        call = self.marked(cst.ensure_type(target, cst.Attribute).value)
        return updated_node.with_changes(
            body=[cst.Expr(self.fitted(call, self.setting.before, self.setting.after, hug=True))]
        )
