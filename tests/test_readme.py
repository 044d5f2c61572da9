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
        return (rows[claim]["verdict"] == "holds").any()

    weibull, tree = "weibull_in_every_game", "decreasing_in_folds"
    many = rows[weibull]["min_players"].max()
    large = rows[weibull].query("min_players == @many")
    yield f"at most {span(large)} of the Steam games with {many:.0f} players or more"
    gains = table("held_out_families").query("family == 'two lognormals'")
    assert len(gains) == 3 and (gains["gain_low"] > 0).all()
    yield f"In the {gains['games'].max()} most played games it beats the Weibull"
    assert not holds("peak_at_4_hours") and not holds("beats_simple_rule")
    yield f"None of {len(rows['peak_at_4_hours'])} ways of looking confirmed it"
    yield f"with {span(rows[tree])} accuracy"
    paper = STUDY.published("accuracies").query("evaluation == 'cross-validation'")
    yield f"the paper reports {percent(paper.set_index('model').at['plain', 'decreasing'])}"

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
