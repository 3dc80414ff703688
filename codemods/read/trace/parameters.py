"""Binding a call's arguments to a function's parameters."""

import ast
from typing import Any

from codemods.read.trace.code import Closure, Frame, Invocation
from codemods.read.trace.containers import Place
from codemods.read.trace.run import Run
from codemods.read.trace.values import MISSING, Opaque, either


def bind_parameters(
    run: Run, function: Closure, frame: Frame, call: Invocation, receiver: tuple[Any, ...]
) -> None:
    """Fill `frame`, noting where the caller writes each argument, or could."""
    args, variables, keywords = function.node.args, frame.variables, call.keywords
    positional = args.posonlyargs + args.args
    arguments = [*receiver, *call.arguments]
    by_position = min(len(positional), len(receiver) if call.unpacked else len(arguments))
    may_be_given = keywords.open or call.unpacked
    for position, parameter in enumerate(positional + args.kwonlyargs):
        name = parameter.arg
        if position < by_position:
            variables[name] = arguments[position]
            continue
        default = function.defaults.get(name, MISSING)
        if entry := keywords.entries.get(name):
            is_sure = entry.certain or default is MISSING
            variables[name] = entry.value if is_sure else either(entry.value, default)
            if entry.place and entry.place.holder is not call.node:
                run.read(entry)
            if entry.place and entry.certain:
                frame.sources[name] = entry.place
        elif may_be_given:
            variables[name] = call.unknown(default)
        elif default is MISSING:
            variables[name] = Opaque()
        else:
            variables[name] = default
            if type(call.node) is ast.Call:
                frame.sources[name] = Place(call.frame.module, call.node, -1, name, None)
    if args.vararg:
        variables[args.vararg.arg] = run.seq(arguments[by_position:], call.unpacked, tuple)
    if args.kwarg:
        rest = variables[args.kwarg.arg] = run.table()
        rest.merge(keywords)
        rest.inlets = keywords.inlets
        for parameter in args.args + args.kwonlyargs:
            rest.entries.pop(parameter.arg, None)
