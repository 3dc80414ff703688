"""Regenerate xcom_keys.tsv: the keys that each provider's operators and links push under, in any release."""

import ast
from collections.abc import Iterator

from inventory import pins, tables
from inventory.paths import PROVIDER_DISTRIBUTION
from inventory.releases import unpacked
from inventory.source import PROVIDER_EXTRAS

from codemods.airflow.moves import NOTHING


def keys_in(tree: ast.Module) -> Iterator[str]:
    """Those written in a push, and the strings under any name that ends in `key` or mentions XCom."""
    for node in ast.walk(tree):
        values: list[ast.expr] = []
        if isinstance(node, ast.Call) and "xcom" in ast.unparse(node.func).lower():
            values = [*node.args[:2], *(each.value for each in node.keywords if each.arg == "key")]
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target).lower()
            values = [node.value] if name in ("key", "self.key") or "xcom" in name else []
        strings = (each.value for each in values if isinstance(each, ast.Constant))
        yield from (each for each in strings if isinstance(each, str) and each.isidentifier())


def keys_of(provider: str, versions: str) -> list[str]:
    found: set[str] = set()
    for version in versions.split():
        root = unpacked(PROVIDER_DISTRIBUTION + provider, version)
        for file in (root / "airflow").rglob("*.py"):
            source = file.read_bytes()
            may_push = b"xcom" in source.lower() or b"Link" in source
            if may_push and PROVIDER_EXTRAS.isdisjoint(file.relative_to(root).parts):
                found.update(keys_in(ast.parse(source)))
    return sorted(found)


if __name__ == "__main__":
    rows = ((name.replace("-", "."), keys_of(name, versions)) for name, versions in pins.PROVIDERS.items())
    tables.write(
        "xcom_keys", ([f"airflow.providers.{name}", " ".join(keys) or NOTHING] for name, keys in rows)
    )
