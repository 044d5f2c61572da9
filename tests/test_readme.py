"""Every number among the README's findings comes from reports/."""

import re

import pandas as pd

from playtime_core.studies.disengagement import STUDY
from tests.editions import ROOT


def table(name):
    return pd.read_csv(ROOT / f"reports/tables/{name}.csv")


def percent(share):
    return f"{100 * share:.0f} %"


def phrases():
    rows = dict(iter(table("choices").groupby("id")))

    def span(found):
        return f"{percent(found['value'].min())} to {percent(found['value'].max())}"

    def holds(claim):
        return f"{(rows[claim]['verdict'] == 'holds').sum()} of {len(rows[claim])}"

    weibull, tree = "weibull_in_every_game", "decreasing_in_folds"
    by_size = dict(iter(rows[weibull].groupby("min_players")))
    few, many = min(by_size), max(by_size)
    yield f"Over {len(rows[weibull])} combinations of choices"
    yield f"at most {span(by_size[few])} of the Steam games with {few:.0f} players or more"
    yield f"{span(by_size[many])} of those with {many:.0f} or more"
    yield f"is confirmed in {holds('peak_at_4_hours')} combinations"
    near = rows["peak_at_4_hours"].query("verdict != 'does not hold'")["value"]
    yield f"In {len(near)} of them there is a peak at {near.max():.2f} h"
    other = table("peaks_by_v").nlargest(len(near), "peak_hours")["other_solver_peak_hours"]
    yield f"another solver puts it at {other.min():.2f} h to {other.max():.2f} h"
    yield f"with {span(rows[tree])} balanced accuracy over {len(rows[tree])} combinations"
    paper = STUDY.published("accuracies").query("evaluation == 'cross-validation'")
    yield f"against its {percent(paper.set_index('model').at['plain', 'decreasing'])}"
    yield f"simple rule in {holds('beats_simple_rule')}"

    gains = dict(iter(table("held_out_families").groupby("family")))
    none, floor, whole = gains["lognormal"].itertuples()
    assert whole.gain_low < 0 < whole.gain_high
    assert none.gain_low > 0 > floor.gain_high and (gains["two lognormals"]["gain_low"] > 0).all()
    yield f"In the {none.games} most played games it wins"
    yield f"loses if those under {floor.floor.removeprefix('a floor of ')}"

    two = table("two_audiences")["two_audiences"]
    yield f"{two.sum()} of {len(two)} games hold two audiences"
    explained = table("explained_by_catalogue").iloc[-1]
    yield f"{percent(explained['shape'])} of the variation in the curves' shape"
    yield f"{percent(explained['scale'])} of that in their scale"

    counts = table("label_counts").query("pair == 'training'")
    counts = counts.pivot_table("players", "game", "label", sort=False)
    yield "are {:.1f} and {:.1f} times as many".format(*counts["absent"] / counts["decreasing"])
    models = table("absence_models").query("ranks")
    found = 100 * models["hits"] / models["flagged"]
    yield "Of 100 players whom our list ranks highest, {:.0f} and {:.0f} are".format(*found)
    yield "against {:.0f} and {:.0f} of 100".format(*100 * models["absent_share"])


def test_the_findings_are_those_of_the_public_edition():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    findings = readme.partition("**What the public data shows")[2].partition("## ")[0]
    for phrase in phrases():
        assert phrase in findings
        findings = findings.replace(phrase, "")
    assert not re.search(r"\d", findings)
    failing = table("choices_weibull_best").query("verdict == 'does not hold'")
    assert set(failing["floor_hours"]) == {"none"}  # As the picture's description says.
