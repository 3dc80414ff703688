"""Read Param declarations without resolving them."""

from __future__ import annotations

from typing import Any

from .values import class_names


def declared_params(params: Any) -> list[tuple[str, Any]]:
    return [(name, params.get_param(name)) for name in params] if hasattr(params, "get_param") else []


def has_default(param: Any) -> bool:
    return "ArgNotSet" not in class_names(param.value)
