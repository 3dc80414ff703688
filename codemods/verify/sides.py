"""One side of the comparison: a tree of code and the Airflow that reads it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from codemods.verify.airflow_process import AirflowProcess, DagFile, Trigger
from codemods.verify.layout import Tree
from codemods.verify.snapshots import Dag, LoadedFile, RunOutcome


class DagKey(NamedTuple):
    path: Path
    dag_id: str


@dataclass
class Side:
    airflow: AirflowProcess
    tree: Tree
    conf: dict[str, Any] | None = None  # For the sample run that templates are rendered for.
    files: dict[Path, LoadedFile] = field(default_factory=dict, init=False)
    dags: dict[DagKey, Dag] = field(default_factory=dict, init=False)
    _found: dict[Path, DagFile] = field(default_factory=dict, init=False)

    def load(self, progress: Callable[[int, int], None] | None = None) -> "Side":
        self._found = {file.path: file for file in self.airflow.find(self.tree)}
        for done, (path, file) in enumerate(self._found.items(), start=1):
            self.files[path] = loaded = self.airflow.load(self.tree, file, self.conf)
            self.dags.update({DagKey(path, dag_id): dag for dag_id, dag in loaded.dags.items()})
            if progress:
                progress(done, len(self._found))
        return self

    def load_again(self, path: Path) -> LoadedFile:
        return self.airflow.load(self.tree, self._found[path], self.conf)

    def run(self, key: DagKey, trigger: Trigger) -> RunOutcome:
        triggered = [task.rendered.get("trigger_dag_id") for task in self.dags[key].tasks.values()]
        paths = [key.path, *(other.path for other in self.dags if other.dag_id in triggered)]
        files = [self._found[path] for path in dict.fromkeys(paths)]
        return self.airflow.run(self.tree, files, key.dag_id, trigger)
