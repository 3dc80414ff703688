"""The HTML report, in a real browser."""

import json
import os
import re
import shutil

import pytest
from harness import invoke, write_files
from playwright.sync_api import expect, sync_playwright
from projects import FIXABLE, MANUAL, git, repository, sdk_dag, with_cleanup

AWKWARD = """</script><img src=x onerror="document.title='run'">'&amp;/*DATA*/"""
# helper.py blocks two DAGs, and a_rare.py one.
PROJECT = {
    "a.py": with_cleanup(),
    "a_rare.py": sdk_dag("rare", "# TODO(airflow3): ask the owner"),
    "b.py": sdk_dag("blocked", "import helper"),
    "c.py": sdk_dag("done"),
    "d.py": sdk_dag("stuck", "import helper, tools"),
    "helper.py": MANUAL,
    "tools.py": FIXABLE,
}


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_report(browser, tmp_path):
    """Also checks that the page raises no error and asks for no other file."""
    page, errors, requests = browser.new_page(offline=True), [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: requests.add(request.url))

    def opened(files, *options, address=""):
        write_files(tmp_path / "dags", files)
        invoke(tmp_path, "check", "dags", "--format", "html", "--output", "report.html", *options)
        page.goto((tmp_path / "report.html").as_uri() + address)
        return page

    yield opened
    page.close()
    assert errors == [] and len(requests) == 1


def listed(page):
    return page.locator("#dags tbody a")


def choose(page, dag):
    page.locator("#dags").get_by_role("link", name=dag, exact=True).click()


def test_it_names_its_origin_and_opens_with_the_causes_and_the_command(open_report, tmp_path):
    commit = git(repository(tmp_path, {"README": ""}), "rev-parse", "HEAD").stdout.decode()
    page = open_report(PROJECT, "--target", "3.1")
    expect(page.locator("h1")).to_have_text(f"{tmp_path.name} to Airflow 3.1")
    expect(page.locator("#origin")).to_have_text(re.compile(rf"Commit {commit[:10]} · Checked \d{{4}}-\d\d"))
    expect(page.locator(".command")).to_have_text("airflow-codemods fix dags --target=3.1")
    expect(page.locator("#causes .blocks")).to_have_text(["2 DAGs", "1 DAG"])
    expect(page.locator("#causes .path").first).to_have_text("dags/helper.py:1")
    expect(page.locator("#causes li").first).to_be_in_viewport()
    page.locator("#causes").get_by_role("link", name="todo").click()
    expect(page.get_by_text("Your own comments of this form are reported too")).to_be_in_viewport()


def test_its_counts_are_the_commands(open_report, tmp_path):
    page = open_report(PROJECT)
    told = invoke(tmp_path, "check", "dags").stdout
    assert "5 DAGs: 1 ready, 1 ready after fix, 3 need a person." in told
    expect(page.locator(".card b")).to_have_text(["1", "1", "3"])
    for pattern in (r"fix would rewrite \d+ places in \d+ files", r"\d+ findings left for a person"):
        expect(page.locator("#standing")).to_contain_text(re.search(pattern, told)[0])
    states = json.loads(invoke(tmp_path, "check", "dags", "--format=json").stdout)["dags"]
    page.locator(".card.person").click()
    assert sorted(listed(page).all_text_contents()) == [d["id"] for d in states if d["state"] == "person"]
    page.get_by_label("Show DAGs in every state").click()
    page.locator("#causes .blocks a").first.click()
    expect(listed(page)).to_have_text(["blocked", "stuck"])


def test_choosing_a_dag_narrows_everything_and_leaving_restores_the_list(open_report):
    page = open_report(PROJECT)
    page.get_by_role("searchbox").fill("st")
    choose(page, "stuck")
    expect(page.locator("#standing h2")).to_have_text("stuck")
    expect(page.locator("#causes .path")).to_have_text(["dags/helper.py:1"])
    expect(page.locator("#diffs summary .path")).to_have_text(["dags/tools.py"])
    expect(page.locator("#rules summary b")).to_have_text(["imports"])
    expect(page.locator("#differs, #dags")).to_have_count(0)
    page.get_by_label("Show all DAGs").click()
    expect(page.get_by_role("searchbox")).to_have_value("st")
    expect(listed(page).filter(has_text="stuck")).to_be_focused()


def test_a_dag_shows_its_own_place_of_a_cause_that_many_share(open_report):
    page = open_report({f"{name}.py": sdk_dag(name, MANUAL) for name in "abc"}, address="#dag=c")
    expect(page.locator("#causes .path")).to_have_text(["dags/c.py:2"])


def test_a_dag_shows_its_own_diff_when_the_finding_lies_in_a_helper(open_report):
    dag = """
        from airflow.sdk import DAG, task
        from helper import work

        with DAG("sales", schedule=None):
            task(work)()
    """
    helper = 'def work(**context):\n    return context["dag_run"].conf.get("size", 1)\n'
    page = open_report({"sales.py": dag, "helper.py": helper, "z.py": FIXABLE}, address="#dag=sales")
    expect(page.locator("#diffs summary .path")).to_have_text(["dags/sales.py", "dags/helper.py"])
    expect(page.locator("#diffs .added", has_text="Param(1)")).to_be_visible()


def test_the_address_holds_the_dag_the_search_and_the_file(open_report):
    page = open_report(PROJECT)
    page.locator("#diffs summary", has_text="tools.py").click()
    page.reload()
    expect(page.locator("#diffs .added")).to_be_in_viewport()
    page.get_by_role("searchbox").press_sequentially("sand")
    page.reload()
    expect(listed(page)).to_have_text(["sandbox"])
    choose(page, "sandbox")
    page.reload()
    expect(page.locator("#standing h2")).to_have_text("sandbox")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("sand")
    page.go_back()
    expect(listed(page)).to_have_count(5)
    expect(page.locator("#diffs .added")).to_be_visible()


def test_an_outdated_link_says_so(open_report):
    page = open_report(PROJECT, address="#dag=gone&state=constructor&at=%")
    expect(page.get_by_role("status")).to_contain_text("no DAG gone")
    expect(listed(page)).to_have_count(5)


def test_search_trims_and_covers_findings_and_diffs(open_report):
    page = open_report(PROJECT)
    page.get_by_role("searchbox").fill("  DONE ")
    expect(listed(page)).to_have_text(["done"])
    page.get_by_role("searchbox").fill("the owner")
    expect(page.locator("#causes .path")).to_have_text(["dags/a_rare.py:2"])
    page.get_by_role("searchbox").fill("on_failure_fail_dagrun")
    expect(page.locator("#diffs .hit")).to_be_visible()
    page.get_by_role("searchbox").fill("quince")
    expect(page.get_by_role("status")).to_have_text("Nothing matches “quince”.")


def test_a_changed_graph_is_drawn_before_and_after(open_report):
    before, after = open_report({"a.py": with_cleanup()}).locator("#graphs figure").all()
    expect(before.locator("g")).to_have_text(["create_sandbox", "price", "delete_sandboxall_done"])
    expect(after.locator("g.changed")).to_have_text(
        ["create_sandboxsetup", "delete_sandboxteardown", "work_done"]
    )
    left_edges = [each.bounding_box()["x"] for each in before.locator("rect").all()]
    assert left_edges == sorted(left_edges)


def test_a_wide_graph_opens_on_the_change_and_scrolls_as_one(open_report):
    ids = [f"load_the_{name}_table_of_the_warehouse_into_the_lake" for name in "abcdefghijkl"]
    steps = " >> ".join(f"BashOperator(task_id={name!r}, bash_command='x')" for name in ids)
    page = open_report({"a.py": with_cleanup().replace("create >> work", f"{steps} >> create >> work")})
    before, after = page.locator(".pane").all()
    after.scroll_into_view_if_needed()
    expect(after.locator("g", has_text="teardown")).to_be_in_viewport(ratio=1)
    assert set(ids) <= set(before.locator("g").all_text_contents())
    before.evaluate("pane => pane.scrollTo(0, 0)")
    expect(after).to_have_js_property("scrollLeft", 0)


def test_it_fits_a_phone(open_report):
    long = "x" * 90
    page = open_report({**PROJECT, f"{long}.py": with_cleanup(long, long)})
    page.set_viewport_size({"width": 390, "height": 800})
    for dag in (None, long):
        if dag:
            choose(page, dag)
            expect(page.locator("#diffs .diff")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_1500_dags_are_one_tab_stop_and_the_focus_follows_the_choice(open_report):
    page = open_report({f"d{number}.py": sdk_dag(f"dag_{number:04}") for number in range(1500)})
    expect(listed(page)).to_have_count(1500)
    expect(page.locator("a:not([tabindex='-1'])")).to_have_count(5)  # the cards, the section, the list
    listed(page).first.focus()
    for key in ("End", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="dag_1498")).to_be_focused()
    page.keyboard.press("Escape")
    expect(listed(page).nth(1498)).to_be_focused()
    expect(listed(page).nth(1498)).to_be_in_viewport()


def test_awkward_text_stays_text(open_report):
    page = open_report(
        {"<b>x.py": with_cleanup(AWKWARD, AWKWARD), "b.py": MANUAL.replace("\n", f"  # {AWKWARD}\n", 1)}
    )
    expect(page.locator("img, main b:text-is('x.py')")).to_have_count(0)
    expect(page.locator("#dags tbody .path")).to_have_text("dags/<b>x.py")
    expect(page.locator("#causes .place code")).to_contain_text(AWKWARD)
    assert AWKWARD in page.locator("#graphs g").all_text_contents()
    choose(page, AWKWARD)
    page.reload()
    expect(page.locator("#standing h2")).to_have_text(AWKWARD)
