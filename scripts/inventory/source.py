"""Read what a module's source binds, without importing it."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from inventory.classes import ClassSource, deprecation_notice, read_class

PLAIN_NAME = re.compile(r"(?!__)[A-Za-z_]\w*")
PROVIDER_EXTRAS = frozenset({"example_dags", "_vendor", "google_vendor"})


@dataclass
class ModuleSource:
    name: str
    is_package: bool
    defined: set[str] = field(default_factory=set)
    callables: set[str] = field(default_factory=set)  # the classes and functions among `defined`
    classes: dict[str, ClassSource] = field(default_factory=dict)
    imported: dict[str, str] = field(default_factory=dict)  # local name -> dotted path
    star_imports: list[str] = field(default_factory=list)
    exported: list[str] | None = None  # __all__
    lazy: set[str] = field(default_factory=set)  # names that a module-level __getattr__ might serve
    redirects: dict[str, str] = field(default_factory=dict)  # path in a file-less submodule -> new path
    notices: dict[str, str] = field(default_factory=dict)  # name -> text of its deprecation notice
    notice: str | None = None  # the warning that importing the module gives

    def qualify(self, local: str) -> str:
        """The dotted path of an expression such as `models.BaseOperator` in this module."""
        head, dot, rest = local.partition(".")
        if head in self.imported:
            return self.imported[head] + dot + rest
        return f"{self.name}.{local}" if head in self.defined else f"builtins.{local}"


def read_tree(root: Path) -> dict[str, ModuleSource]:
    """Every module of the `airflow` package under `root`."""
    modules = {}
    for file in sorted((root / "airflow").rglob("*.py")):
        parts = file.relative_to(root).with_suffix("").parts
        is_package = parts[-1] == "__init__"
        parts = parts[:-1] if is_package else parts
        is_extra = parts[1:2] == ("providers",) and not PROVIDER_EXTRAS.isdisjoint(parts)
        if all(map(PLAIN_NAME.fullmatch, parts)) and not is_extra:
            module = ModuleSource(".".join(parts), is_package)
            _read_module(module, ast.parse(file.read_bytes()))
            modules[module.name] = module
    return modules


def _read_module(module: ModuleSource, tree: ast.Module) -> None:
    for statement in _run_at_import(tree.body):
        match statement:
            case ast.FunctionDef(name="__getattr__"):
                module.lazy = _lazy_names(tree, statement)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                _read_definition(module, statement)
            case ast.Assign(
                targets=[ast.Name(id="__all__")], value=ast.List(elts=names) | ast.Tuple(elts=names)
            ):
                module.exported = [str(name.value) for name in names if isinstance(name, ast.Constant)]
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name(id=other)) if other in module.classes:
                module.imported[name] = module.qualify(other)
            case ast.Assign(targets=[ast.Name(id="__deprecated_classes")], value=ast.Dict() as table):
                module.redirects = dict(_redirects(module.name, table))
            case ast.Assign() | ast.AnnAssign(value=ast.expr()):
                module.defined.update(
                    node.id
                    for node in ast.walk(statement)
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
                )
            case ast.Import() | ast.ImportFrom():
                _read_import(module, statement)
    module.defined = set(filter(PLAIN_NAME.fullmatch, module.defined - module.imported.keys()))
    module.notice = deprecation_notice(tree.body)


def _run_at_import(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        match statement:
            case ast.If():
                if "TYPE_CHECKING" not in ast.unparse(statement.test):
                    yield from _run_at_import(statement.body)
                yield from _run_at_import(statement.orelse)
            case ast.Try():
                fallbacks = [line for handler in statement.handlers for line in handler.body]
                yield from _run_at_import([*statement.body, *statement.orelse, *fallbacks])
            case ast.With():
                yield from _run_at_import(statement.body)
            case _:
                yield statement


def _read_definition(
    module: ModuleSource, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
) -> None:
    module.defined.add(node.name)
    module.callables.add(node.name)
    statements = node.body
    if isinstance(node, ast.ClassDef):
        module.classes[node.name], statements = read_class(node)
    if notice := deprecation_notice([*node.decorator_list, *statements], ast.get_docstring(node)):
        module.notices[node.name] = notice


def _read_import(module: ModuleSource, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        if isinstance(node, ast.Import):
            path = alias.name if alias.asname else alias.name.partition(".")[0]
            module.imported.setdefault(alias.asname or path, path)
            continue
        package = module.name.split(".")[: module.name.count(".") + module.is_package + 1 - node.level]
        parent = ".".join([*(package if node.level else []), *filter(None, [node.module])])
        if alias.name == "*":
            module.star_imports.append(parent)
        elif PLAIN_NAME.fullmatch(alias.asname or alias.name):
            module.imported.setdefault(alias.asname or alias.name, f"{parent}.{alias.name}")


def _redirects(package: str, table: ast.Dict) -> Iterator[tuple[str, str]]:
    """Read the argument of Airflow's `add_deprecated_classes`."""
    for submodule, names in zip(table.keys, table.values, strict=True):
        if isinstance(submodule, ast.Constant) and isinstance(submodule.value, str):
            for name, new in ast.literal_eval(names).items():
                if name != "*":
                    yield f"{package}.{submodule.value}.{name}", new


def _lazy_names(tree: ast.Module, getter: ast.FunctionDef) -> set[str]:
    """Over-estimate: every key of a dict in the module and every string in its __getattr__."""
    keys = [key for node in ast.walk(tree) if isinstance(node, ast.Dict) for key in node.keys]
    return {
        node.value
        for node in [*keys, *ast.walk(getter)]
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and PLAIN_NAME.fullmatch(node.value)
    }
