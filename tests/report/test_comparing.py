"""`playtime compare`, and the sweeps that end in it."""

import json
import shutil

import pytest

from playtime_core import InputError
from playtime_core.report.manifest import read_run
from playtime_core.report.run.comparing import compare_reports
from playtime_core.report.run.publishing import files_in
from playtime_core.report.run.sweeping import sweep
from playtime_core.studies import OUTLINE
from tests.editions import ROOT
from tests.report.small import showing, small_set


def replace_in(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@pytest.fixture
def pair(tmp_path):
    return [shutil.copytree(ROOT / "reports", tmp_path / name / "report") for name in "ab"]


def test_timings_and_parameters_that_came_later_are_no_difference(pair, tmp_path):
    replace_in(pair[0] / "tables/training_times.csv", "0.0", "9.0")
    run = json.loads((pair[0] / "manifest.json").read_bytes())
    released = json.loads((ROOT / "tests/released/fc6a7eb/manifest.json").read_bytes())
    assert run["parameters"].keys() > released["parameters"].keys()
    kept = [*released["parameters"], "all_choices"]  # That one is not at its default.
    run["parameters"] = {name: run["parameters"][name] for name in kept}
    (pair[0] / "manifest.json").write_text(json.dumps(run))
    assert compare_reports(OUTLINE, pair, out=tmp_path / "out").startswith("Nothing differs")
    assert "<table" not in (tmp_path / "out/index.html").read_text("utf-8")


def test_what_moved_is_set_side_by_side_and_text_stays_text(pair, tmp_path):
    replace_in(pair[1] / "manifest.json", '"my_games": []', '"my_games": ["</td><b>"]')
    replace_in(pair[1] / "tables/claims.csv", ",does not hold,", ",holds,")
    replace_in(pair[1] / "tables/best_families.csv", "Weibull,0.", "Weibull,0.9")
    summary = compare_reports(OUTLINE, pair, out=tmp_path / "out")
    page = (tmp_path / "out/index.html").read_text("utf-8")
    assert summary.startswith("They differ in 1 parameter.") and summary.endswith("2 tables.")
    assert "<td>does not hold</td><td>holds</td>" in page and "&lt;/td&gt;&lt;b&gt;" in page
    assert page.count("<img") == 2 * 2  # Each sample's figure, from each report.
    assert 'href="../b/report/index.html">b/report<' in page
    with pytest.raises(InputError, match="belongs to a comparison"):
        read_run(tmp_path / "out/manifest.json")


def test_a_comparison_replaces_no_report_and_names_what_is_none(pair, tmp_path):
    with pytest.raises(InputError, match="holds a report"):
        compare_reports(OUTLINE, pair, out=pair[0])
    with pytest.raises(InputError, match="is not a finished report"):
        compare_reports(OUTLINE, [pair[0], tmp_path], out=tmp_path / "out")
    (pair[1] / "tables/claims.csv").unlink()
    with pytest.raises(InputError, match="is not a whole report"):
        compare_reports(OUTLINE, pair, out=tmp_path / "out")


def swept(tmp_path, *sweeps):
    runs = {}

    def build(parameters, out):
        runs[out.name] = parameters.changed()
        shutil.copytree(ROOT / "reports", out)

    sweep(OUTLINE, {}, sweeps, build=build, out=tmp_path, announce=print)
    return runs


def test_a_sweep_into_a_report_is_refused_before_it_builds(pair):
    before = files_in(pair[0])
    with pytest.raises(InputError, match="holds a report"):
        swept(pair[0], ("seed", "1,2"))
    assert files_in(pair[0]) == before


def test_an_edited_comparison_is_kept(pair, tmp_path):
    compare_reports(OUTLINE, pair, out=tmp_path / "out")
    (tmp_path / "out/index.html").write_text("mine")
    compare_reports(OUTLINE, pair, out=tmp_path / "out", announce=(said := []).append)
    assert (tmp_path / "out-kept-1/index.html").read_text() == "mine" and "out-kept-1" in said[0]


def test_sweeps_cross_and_take_lists(tmp_path):
    assert swept(tmp_path, ("seed", "1, 2,1"), ("archetype_counts", "[1,2],[3]")) == {
        f"seed-{seed}_archetype_counts-{name}": {"seed": seed, "archetype_counts": counts}
        for seed in (1, 2)
        for name, counts in {"1+2": [1, 2], "3": [3]}.items()
    }


@pytest.mark.parametrize(
    ("sweeps", "message"),
    [
        ([("n_archetype", "3,4")], "Did you mean 'n_archetypes'"),
        ([("seed", "3")], "two values or more"),
        ([("seed", "1,2"), ("seed", "3,4")], "swept twice"),
        ([("seed", ",".join(map(str, range(101))))], "at most 100"),
    ],
)
def test_a_mistaken_sweep_builds_nothing(sweeps, message, tmp_path):
    with pytest.raises(InputError, match=message):
        swept(tmp_path, *sweeps)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_failing_value_does_not_lose_the_others(playtime, tmp_path):
    small_set(tmp_path / "mine", n3=[showing("k", "12 // (p.n_archetypes - 4)")])
    options = ["--notebooks", "mine", "--sweep", "n_archetypes", "3,4,0,5"]
    done = playtime(
        "report", "playtime", *options, cwd=tmp_path, PLAYTIME_CACHE=str(tmp_path / "c")
    )
    assert done.returncode == 1 and "ZeroDivisionError" in done.stderr
    assert "'n_archetypes' cannot be '0'" in done.stderr
    assert (tmp_path / "report/n_archetypes-5/tables/k.csv").read_text().split() == ["value", "12"]
    page = (tmp_path / "report/index.html").read_text("utf-8")
    assert "<td>3</td><td>5</td>" in page and "Not built: n_archetypes-4, n_archetypes-0." in page
