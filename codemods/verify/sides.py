"""One side of the comparison: a tree of code and the Airflow that reads it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from codemods.core.grouping import grouped
from codemods.verify.airflow_process import AirflowProcess, DagFile, SiteNeeds, StandIns, Trigger, WantedRun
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
    stand_ins: StandIns = field(default_factory=StandIns)  # For every file.
    files: dict[Path, LoadedFile] = field(default_factory=dict, init=False)
    dags: dict[DagKey, Dag] = field(default_factory=dict, init=False)
    _found: dict[Path, DagFile] = field(default_factory=dict, init=False)

    def load(self, progress: Callable[[int, int], None] | None = None) -> "Side":
        self._found = {file.path: file for file in self.airflow.find(self.tree)}
        for done, path in enumerate(self._found, start=1):
            self.keep(path, self.read(path, self.stand_ins))
            if progress:
                progress(done, len(self._found))
        return self

    def read(self, path: Path, stand_ins: StandIns) -> LoadedFile:
        return self.airflow.load(self.tree, self._found[path], self.conf, stand_ins)

    def keep(self, path: Path, loaded: LoadedFile) -> None:
        self.files[path] = loaded
        self.dags.update({DagKey(path, dag_id): dag for dag_id, dag in loaded.dags.items()})

    def load_again(self, path: Path) -> LoadedFile:
        return self.read(path, self._stand_ins_of([path]))

    def run(self, runs: Sequence[tuple[DagKey, Trigger]]) -> list[RunOutcome]:
        """On one site for each dags folder."""
        outcomes: dict[int, RunOutcome] = {}
        for indexes in grouped(range(len(runs)), lambda n: self._found[runs[n][0].path].dags_folder).values():
            together = [runs[index] for index in indexes]
            wanted = [WantedRun(self._found[key.path], key.dag_id, trigger) for key, trigger in together]
            needs = self._needs([key for key, _ in together])
            outcomes.update(zip(indexes, self.airflow.run(self.tree, wanted, needs), strict=True))
        return [outcomes[index] for index in range(len(runs))]

    def _needs(self, keys: Sequence[DagKey]) -> SiteNeeds:
        tasks = [task for key in keys for task in self.dags[key].tasks.values()]
        triggered = [task.rendered.get("trigger_dag_id") for task in tasks]
        paths = [key.path for key in (*keys, *(other for other in self.dags if other.dag_id in triggered))]
        folder = self._found[keys[0].path].dags_folder
        return SiteNeeds(
            [self._found[path] for path in dict.fromkeys(paths) if self._found[path].dags_folder == folder],
            sorted({str(task.settings.get("pool")) for task in tasks}),
            self._stand_ins_of(paths),
        )

    def _stand_ins_of(self, paths: Sequence[Path]) -> StandIns:
        return replace(
            self.stand_ins, chosen=sorted({each for p in paths for each in self.files[p].stand_ins})
        )
