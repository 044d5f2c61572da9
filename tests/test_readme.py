"""Every number among the README's findings comes from reports/."""

import re

import pandas as pd

from tests.editions import ROOT


def table(name):
    return pd.read_csv(ROOT / f"reports/tables/{name}.csv")


def percent(share):
    return f"{100 * share:.0f} %"


def phrases():
    fits = table("family_by_sample").query("resolution == 'own resolution'")["share"]
    yield "at most {} of the owners' games, and {} of the reviewers'".format(*map(percent, fits))
    fits = table("family_by_sample").query("resolution == 'whole hours'")["share"]
    yield "that is {} and {}".format(*map(percent, fits))
    gains = table("held_out_families").query("family == 'two lognormals'")
    assert gains["sample"].nunique() == 2 and (gains["gain_low"] > 0).all()

    peaks = table("peak_by_sample").set_index(["sample", "reading"])
    theirs = peaks.loc["reviewers", "as published"]
    assert peaks.loc["owners", "as published"]["peak_hours"] < 1
    yield f"{percent(theirs['share'])} of the reviewers' games"
    yield f"peaks at {theirs['peak_hours']:.1f} hours"
    ours = peaks["peak_hours"]["reviewers"]
    yield f"peak at {ours['recommended']:.1f} hours, and at {ours['with a floor']:.1f} once"
    latest = table("peaks_by_v").query("sample == 'owners'")["peak_hours"].max()
    yield f"the owners have a peak at {latest:.1f} hours"

    scores = table("against_the_paper").query("test == 'Who will play less?'")
    by_model = scores["value"].map(percent).groupby(scores["model"]).agg(list)
    yield "with {} accuracy in Outriders and {} in Gran Turismo".format(*by_model["plain"])
    yield f"the paper reports {by_model['published'][0]}"
    yield "gets {} and {}".format(*by_model["one threshold"])

    absent = (100 * table("headlines").set_index("id")["value"]).map("{:.0f}".format)
    yield "of 100 players whom our list ranks highest, {} and {}".format(*absent["absent_of_top"])
    yield "a single fact finds {} and {}".format(*absent["absent_by_one_fact"])
    yield "at random {} and {}".format(*absent["absent_of_all"])


def test_the_findings_are_those_of_the_public_edition():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    findings = readme.partition("**What the public data shows")[2].partition("## ")[0]
    for phrase in phrases():
        assert phrase in findings
        findings = findings.replace(phrase, "")
    assert not re.search(r"\d", findings)
