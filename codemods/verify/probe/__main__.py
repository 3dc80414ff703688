"""Import Airflow once, then answer each line of JSON on stdin from a forked process."""

from __future__ import annotations

import gc
import importlib
import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

# The folder that holds this package must not shadow the user's modules.
sys.path.remove(os.environ.pop("PYTHONPATH"))


def main() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Whatever Airflow or a DAG prints goes to the log.

    from . import compat, database, isolation, warming

    def answer(job: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
        known = set(sys.modules)
        result = job(**arguments)
        return {"result": result, "modules": warming.installed_modules_since(known)}

    isolation.adopt_orphans()
    template = database.migrated_template(Path(sys.argv[1]))
    warming.warm_up()
    print(json.dumps(compat.VERSION), file=replies)

    for line in sys.stdin:
        request = json.loads(line)
        module, _, function = request["job"].partition(":")
        job = getattr(importlib.import_module(module, __package__), function)
        database.reset(template)
        gc.freeze()
        reply = isolation.call_in_fork(partial(answer, job, request["arguments"]), request["timeout"])
        modules = reply.pop("modules", [])
        print(json.dumps(reply), file=replies)
        warming.preload(modules)


main()
os._exit(0)  # Unloading Airflow takes a second and saves nothing.
