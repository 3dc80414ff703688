"""Real Airflow judges the corpus: each case before on Airflow 2, and after on Airflow 3."""

import re
import shutil
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pytest
from corpus_cases import Case, load_cases
from harness import findings, invoke
from packaging.requirements import Requirement

from codemods.airflow import TARGETS
from codemods.core.settings import Settings
from codemods.verify.airflow_process import AirflowProcess, JobFailed, Trigger
from codemods.verify.dependencies import with_ceilings
from codemods.verify.deployment import upgraded_site
from codemods.verify.environments import airflow_python
from codemods.verify.judge import Judge, Result, side_by_side
from codemods.verify.layout import Tree
from codemods.verify.migration import Migration, read_migration
from codemods.verify.sides import Side
from codemods.verify.snapshots import RunOutcome
from codemods.verify.wording import describe

pytestmark = pytest.mark.airflow

OLD, NEW = TARGETS[0], TARGETS[-1]
LOADABLE = [case for case in load_cases() if case.judge != "none"]


def for_each(cases):
    return pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])


class FailingTrigger(Trigger, frozen=True):
    failing_task: str | None = None


class QuickAirflow(AirflowProcess):
    """Runs a DAG with `dag.test()`, in a fraction of the time that a site takes."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        (self.home / "config" / "quick_run.py").symlink_to(Path(__file__).with_name("quick_run.py"))

    def run(self, tree, runs, needs):
        return [self._run_one(tree, each, needs) for each in runs]

    def _run_one(self, tree, run, needs):
        files = [str(tree.root / file.path) for file in dict.fromkeys([run.file, *needs.files])]
        try:
            return self.ask(
                "quick_run:run_dag",
                RunOutcome,
                120,
                location=tree.location(run.file.dags_folder),
                files=files,
                dag_id=run.dag_id,
                conf=run.trigger.conf,
                manual=run.trigger.manual or bool(run.trigger.conf),
                failing_task=getattr(run.trigger, "failing_task", None),
            )
        except JobFailed as failure:
            return RunOutcome("unfinished", reason=f"the run {failure}")


@dataclass
class Court:
    """Keeps each Airflow running, and each case loaded, for the whole session."""

    scratch: Path
    stack: ExitStack
    processes: dict = field(default_factory=dict)
    hearings: dict = field(default_factory=dict)

    def airflow(self, case: Case, version: str) -> AirflowProcess:
        site = case.env if version == OLD else upgraded_site(case.env)
        python = airflow_python(version, shared_requirements(case, version))
        key = (python, *sorted(site.items()))
        if key not in self.processes:
            process = QuickAirflow(python, site)
            self.processes[key] = self.stack.enter_context(closing(process))
        return self.processes[key]

    def hearing(self, case: Case) -> "Hearing":
        return self.hearings.setdefault(case.name, Hearing(self, case))


def shared_requirements(case: Case, version: str) -> list[str]:
    """Cases with requirements share one environment, but for those that pin another version."""

    def own(case):
        return case.requirements2 if version == OLD and case.requirements2 is not None else case.requirements

    if not own(case):
        return []
    wanted = {}
    for other in LOADABLE:
        for line in own(other):
            # The first pin of a distribution is the shared one.
            if wanted.get(distribution(line), distribution(line)) == distribution(line):
                wanted[distribution(line)] = line
    wanted |= {distribution(line): line for line in own(case) if line != distribution(line)}
    pins = [line for name, line in wanted.items() if line != name]
    unpinned = [name for name, line in wanted.items() if line == name]
    return [*pins, *(with_ceilings(unpinned) if version == OLD else unpinned)]


def form_conf(dag):
    """The conf that the trigger form sends when nobody edits it."""
    return {name: param.default for name, param in dag.params.items()}


def states_of(run, task_id):
    return {task.state for task in run.tasks if task.task_id == task_id}


def distribution(line: str) -> str:
    return Requirement(line).name


@dataclass
class Hearing:
    court: Court
    case: Case

    def copy(self, source: Path, name: str) -> Path:
        return shutil.copytree(
            source, self.court.scratch / self.case.name / name / "dags", dirs_exist_ok=True
        )

    def side(self, folder: Path, version: str) -> Side:
        return Side(self.court.airflow(self.case, version), Tree(folder))

    def migrated(self, *targets: str) -> Migration:
        folder = self.copy(self.case.before, "-then-".join(targets))
        for target in targets:
            arguments = ["fix", ".", "--no-cache", "--format=json", *self.case.arguments, "--target", target]
            result = invoke(folder, *arguments)
            assert result.exit_code in (0, 1), result.output
        options = " ".join(self.case.options).replace("=", " ")
        settings = Settings(
            schedules="airflow3" if "--schedules airflow3" in options else "airflow2",
            teardown_failure="ignore" if "--teardown-failure ignore" in options else "fail",
            typed_params="--typed-params" in options,
        )
        return read_migration(folder, settings, result.stdout)

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        before = self.side(self.copy(self.case.before, "before"), OLD)
        after = self.side(self.copy(self.case.after, "after"), NEW)
        return side_by_side(before.load, after.load)

    def plan(self, dag_id, old, new):
        """Every conf of the case, and a trigger from each side's form."""
        confs = [*self.case.confs, *(conf for conf in self.case.refused_confs if conf not in self.case.confs)]
        runs = [(Trigger(conf), Trigger(conf)) for conf in confs]
        if new.params:
            runs.append((Trigger(form_conf(old), manual=True), Trigger(form_conf(new), manual=True)))
        return runs

    def faults(self, results: list[Result], rendered: bool) -> list[str]:
        # A case may fail a task on purpose, to show that it fails on both sides.
        unchecked = (
            each for each in results if each.unchecked and "never reached" not in each.unchecked.cause
        )
        faults = [f"{result.path}: {result.unchecked}" for result in unchecked]
        for result in results:
            excused = [d for d in result.differences if d.task in self.case.differs]
            for difference in result.differences:
                follows_from_excused = difference.aspect == "run" and any(
                    d.aspect == "state" and d.conf == difference.conf for d in excused
                )
                if difference.rule or difference in excused or follows_from_excused:
                    continue
                if rendered or difference.aspect != "rendered":
                    faults.append(f"{result.dag_id or result.path}: {describe(difference)}")
        return faults


@pytest.fixture(scope="module")
def court(tmp_path_factory):
    with ExitStack() as stack:
        yield Court(tmp_path_factory.mktemp("corpus").resolve(), stack)


def assert_none(faults):
    assert not faults, "\n".join(faults)


@for_each(LOADABLE)
def test_does_on_airflow_3_what_it_did_on_airflow_2(court, case):
    hearing = court.hearing(case)
    before, after = hearing.sides
    runs = case.judge == "run"
    results = Judge(before, after, hearing.migrated(NEW)).results(hearing.plan if runs else None)

    assert_none(hearing.faults(results, rendered=runs))
    assert before.dags, 'Airflow 2 finds no DAG; say judge = "none" and why'
    differences = [difference for result in results for difference in result.differences]
    if case.differs:
        assert any(d.task in case.differs and not d.rule for d in differences), "nothing in `differs` differs"
    if runs:
        refused = [d.conf for d in differences if d.aspect == "run" and d.rule == "params"]
        forms = [form_conf(dag) for dag in after.dags.values()]
        assert [conf for conf in refused if conf not in [*case.refused_confs, *forms]] == []
        assert [conf for conf in case.refused_confs if conf not in refused] == []


@for_each([c for c in LOADABLE if c.setups is not None or c.teardowns is not None or c.branch or c.params])
def test_has_the_expected_markings(court, case):
    dags = court.hearing(case).sides[1].dags.values()
    tasks = [(dag, task_id, task) for dag in dags for task_id, task in dag.tasks.items()]

    assert dags
    if case.setups is not None:
        assert {task_id for _, task_id, task in tasks if task.role == "setup"} == set(case.setups)
    if case.teardowns is not None:
        teardowns = {
            task_id: dag.setups_of(task_id) for dag, task_id, task in tasks if task.role == "teardown"
        }
        assert teardowns == {task_id: sorted(setups) for task_id, setups in case.teardowns.items()}
    decorated = {
        task_id for _, task_id, task in tasks if task.skips_others and "DecoratedOperator" in task.classes
    }
    assert set(case.branch) <= decorated
    assert set(case.params) <= {name for dag in dags for name in dag.params}


@pytest.mark.parametrize(
    ("case", "failing"),
    [pytest.param(case, task, id=f"{case.name}-{task}") for case in LOADABLE for task in case.must_fail_run],
)
def test_one_failed_task_fails_the_run_and_teardowns_still_run(court, case, failing):
    after = court.hearing(case).sides[1]
    holders = [key for key, dag in after.dags.items() if failing in dag.tasks]

    assert holders
    for key in holders:
        dag = after.dags[key]
        (run,) = after.run([(key, FailingTrigger(case.confs[0], failing_task=failing))])
        assert run.state == "failed", run
        assert states_of(run, failing) == {"failed"}
        for task_id, task in dag.tasks.items():
            if task.role == "teardown" and task_id != failing:
                assert states_of(run, task_id) == {"success"}, task_id


@pytest.mark.parametrize("target", TARGETS)
def test_a_paired_teardown_runs_after_a_failed_setup_on_every_target(court, target):
    """Airflow's docs call a teardown's trigger rule fixed, so each version has to show that it is not."""
    (case,) = (each for each in LOADABLE if each.name == "teardown_classic_pair")
    hearing = court.hearing(case)
    after = hearing.side(hearing.migrated(target).root, target).load()
    ((key, dag),) = after.dags.items()

    (run,) = after.run([(key, FailingTrigger(failing_task="create_sandbox"))])

    assert dag.setups_of("delete_sandbox") == ["create_sandbox"]
    assert (run.state, states_of(run, "delete_sandbox")) == ("failed", {"success"})


@for_each(LOADABLE)
@pytest.mark.parametrize("target", TARGETS[:-1])
def test_output_for_an_older_target_loads_there_with_the_same_structure(court, case, target):
    hearing = court.hearing(case)
    migration = hearing.migrated(target)
    after = hearing.side(migration.root, target).load()

    assert_none(hearing.faults(Judge(hearing.sides[0], after, migration).results(), rendered=False))


@for_each(LOADABLE)
def test_the_output_of_each_rule_alone_loads(court, case):
    """Only Airflow 2.11 loads half-migrated code, so that is the target."""
    hearing = court.hearing(case)
    options = [each for each in case.arguments if not each.startswith(("--select", "--extend-select"))]
    found = findings(hearing.copy(case.before, "checked"), ".", *case.arguments, "--target", OLD)
    for rule in sorted({each["rule"] for each in found if each["fixable"]}):
        folder = hearing.copy(case.before, f"only-{rule}")
        assert invoke(folder, "fix", ".", *options, "--select", rule, "--target", OLD).exit_code != 2

        staying = {key for key in hearing.sides[0].dags if rule != "subdag" or "." not in key.dag_id}
        assert hearing.side(folder, OLD).load().dags.keys() == staying, rule


@for_each(LOADABLE)
def test_migrating_in_two_steps_gives_the_same_dags(court, case):
    hearing = court.hearing(case)
    direct = hearing.sides[1]
    staged = hearing.side(hearing.migrated(OLD, NEW).root, NEW).load()
    results = Judge(direct, staged).results()

    assert_none([f"{r.dag_id}: {describe(d)}" for r in results for d in r.differences])
    assert results and all(result.verdict == "same" for result in results)


# What `dag.test()` hides: the database, callbacks, the triggerer, triggered runs and manual runs' intervals.
SITE_SIGNS = re.compile(
    r"[sS]ession|DagRun\b|get_task_instance|_callback|defer|Async|TriggerDagRun|data_interval|sys\.exit"
    r"|Variable\.set"
)
ON_A_SITE = [
    case
    for case in LOADABLE
    if case.judge == "run"
    and not (case.env or case.requirements or case.options)
    and any(SITE_SIGNS.search(file.read_text()) for file in case.after.rglob("*.py"))
]


@pytest.fixture(scope="module")
def site_results(court):
    """The cases share a pair of sites, but for those whose DAGs or modules would clash."""
    batches = []
    for case in ON_A_SITE:
        before = court.hearing(case).sides[0]
        names = {*(key.dag_id for key in before.dags), *(each.name for each in case.before.iterdir())}
        batch = next((each for each in batches if each[0].isdisjoint(names)), None)
        batches += [] if batch else [batch := (set(), [])]
        batch[0].update(names)
        batch[1].append(case)
    results = {}
    for number, (_, cases) in enumerate(batches):
        results |= run_together(court, cases, court.scratch / f"site-{number}")
    return results


def run_together(court, cases, scratch):
    sides, hearings = [], [court.hearing(case) for case in cases]
    with ExitStack() as stack:
        for version, part in ((OLD, "before"), (NEW, "after")):
            for case in cases:
                shutil.copytree(getattr(case, part), scratch / part / "dags", dirs_exist_ok=True)
            airflow = stack.enter_context(closing(AirflowProcess(airflow_python(version), run_seconds=240)))
            sides.append(Side(airflow, Tree(scratch / part / "dags")))
        side_by_side(sides[0].load, sides[1].load)
        owners = {key.dag_id: hearing for hearing in hearings for key in hearing.sides[0].dags}
        migrations = [hearing.migrated(NEW) for hearing in hearings]
        told = Migration(
            sides[1].tree.root, Settings(), [each for one in migrations for each in one.findings]
        )
        results = Judge(*sides, told).results(
            lambda dag_id, *_: [(Trigger(owners[dag_id].case.confs[0]),) * 2]
        )
    return {each.case.name: [one for one in results if owners.get(one.dag_id) is each] for each in hearings}


@for_each(ON_A_SITE)
def test_does_on_a_real_site_what_it_did_on_one_of_airflow_2(court, site_results, case):
    assert site_results[case.name]
    assert_none(court.hearing(case).faults(site_results[case.name], rendered=True))
