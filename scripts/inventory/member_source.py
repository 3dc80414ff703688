"""What a class's source says of its members. The probe uses it too, so it needs no other package."""

import ast
from typing import TypedDict


class Signature(TypedDict):
    positional: list[str]  # without self
    defaults: dict[str, str | None]  # every named parameter: None if required, "?" if not a literal
    takes_more_positions: bool
    takes_more_keywords: bool


class Member(TypedDict, total=False):
    signature: Signature  # of a method
    holds: str  # the annotation of its value, or of its result


Members = dict[str, Member]
Function = ast.FunctionDef | ast.AsyncFunctionDef


def members_in(node: ast.ClassDef) -> Members:
    """Those that its body defines, or that its methods store on `self`."""
    found: Members = {}
    for each in ast.walk(node):
        match each:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                found.setdefault(name, {})
            case ast.AnnAssign(ast.Attribute(ast.Name("self"), name), annotation):
                found[name] = {"holds": ast.unparse(annotation)}
    pending = list(node.body)
    for each in pending:
        match each:
            case ast.If():
                pending += (*each.body, *each.orelse)
            case ast.AnnAssign(ast.Name(name), annotation):
                found[name] = {"holds": ast.unparse(annotation)}
            case ast.Assign(targets):
                found.update({target.id: {} for target in targets if isinstance(target, ast.Name)})
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                decorators = " ".join(map(ast.unparse, each.decorator_list))
                if ".setter" not in decorators:
                    found[each.name] = _function(each, decorators)
    return found


def _function(node: Function, decorators: str) -> Member:
    member: Member = {"holds": ast.unparse(node.returns)} if node.returns else {}
    if "property" not in decorators and "declared_attr" not in decorators:
        member["signature"] = signature_of(node, is_bound="staticmethod" not in decorators)
    return member


def signature_of(node: Function, is_bound: bool) -> Signature:
    arguments = node.args
    positional = [each.arg for each in (*arguments.posonlyargs, *arguments.args)][is_bound:]
    given: dict[str, ast.expr | None] = dict.fromkeys(positional)
    given.update(zip(reversed(positional), reversed(arguments.defaults), strict=False))
    given.update(zip((each.arg for each in arguments.kwonlyargs), arguments.kw_defaults, strict=True))
    defaults = {
        name: None if default is None else ast.unparse(default) if _is_literal(default) else "?"
        for name, default in given.items()
    }
    if arguments.kwarg:
        defaults.update((name, "?") for name in _keys_read(node, arguments.kwarg.arg) if name not in defaults)
    if any("provide_session" in ast.unparse(each) for each in node.decorator_list):
        defaults["session"] = "?"
    return {
        "positional": positional,
        "defaults": defaults,
        "takes_more_positions": bool(arguments.vararg),
        "takes_more_keywords": bool(arguments.kwarg),
    }


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is not ...


def _keys_read(node: Function, rest: str) -> list[str]:
    """The keywords that a function takes out of its `**`."""
    keys = []
    for each in ast.walk(node):
        match each:
            case ast.Call(
                ast.Attribute(ast.Name(name), "pop" | "get"), [ast.Constant(str(key)), *_]
            ) | ast.Subscript(ast.Name(name), ast.Constant(str(key)), ast.Load()) if name == rest:
                keys.append(key)
    return keys


def inherited(ancestry: list[Members]) -> Members:
    """The members of a class, given those of itself and its bases in the order of resolution."""
    found: Members = {}
    for members in reversed(ancestry):
        for name, member in members.items():
            earlier = found.get(name, {})
            own, outer = member.get("signature"), earlier.get("signature")
            found[name] = {**earlier, **member}
            if own and outer and own["takes_more_keywords"]:
                # It hands its other arguments on to the method that it overrides.
                passes_positions = own["takes_more_positions"] and not own["positional"]
                optional = {key: default or "?" for key, default in outer["defaults"].items()}
                found[name]["signature"] = {
                    "positional": outer["positional"] if passes_positions else own["positional"],
                    "defaults": {**optional, **own["defaults"]},
                    "takes_more_positions": own["takes_more_positions"],
                    "takes_more_keywords": outer["takes_more_keywords"],
                }
    return found
