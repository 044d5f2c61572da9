"""From `score --hold-out` to the verdict of a later log."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from playtime_core import InputError, compare_groups, score_players
from playtime_core.cli import app
from playtime_core.data import simulated_offer
from playtime_core.reading.players.player_table import read_player_table
from playtime_core.reading.players.risk_list import as_in_log
from playtime_core.risk import count_absent, detectable_effect, hold_out, risk_bands
from tests.cells import run_cells
from tests.risk.conftest import by_days, simulated_sessions

pytestmark = pytest.mark.filterwarnings("ignore::playtime_core.errors.InputWarning")
FIRST_DAY, LAST_DAY = pd.Timestamp("2024-02-12"), pd.Timestamp("2024-02-18")


@pytest.fixture(scope="module")
def earlier():
    """The ids have leading zeros. Everyone moves from web to ios on 1 February."""
    rows = simulated_sessions(players=4000)
    rows["player"] = rows["player"].str.removeprefix("id-")
    rows["platform"] = np.where(rows["time"] < "2024-02-01", "web", "ios")
    return rows.assign(revenue=np.where(np.arange(len(rows)) % 50, 0, 2.5))


@pytest.fixture(scope="module")
def folder(earlier, rolled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("offer")
    earlier.to_parquet(folder / "log.parquet")
    rolled.model("logistic regression", reading={}).save(folder / "model.json")
    return folder


def score(folder, *options, out="list.csv"):
    arguments = [folder / "log.parquet", "--model", folder, "--out", folder / out, *options]
    return CliRunner().invoke(app, ["score", *map(str, arguments)])


@pytest.fixture(scope="module")
def listed(folder):
    done = score(folder, "--hold-out", 0.2)
    assert done.exit_code == 0 and "can detect a change of about" in done.output, done.output
    return pd.read_csv(folder / "list.csv", dtype={"player": str})


@pytest.fixture(scope="module")
def later(listed):
    """The horizon's log, in which the offer helps the middle band. Then the controls all return."""
    week = simulated_offer.simulate_week(listed.set_index("player"), gains={"middle": 1}, seed=0)
    week["time"] += FIRST_DAY - simulated_offer.FIRST_DAY
    afterwards = listed.query("group == 'control'")[["player"]].assign(
        time=LAST_DAY + pd.Timedelta(hours=36), event="purchase", revenue=9.0
    )
    return pd.concat([week, afterwards], ignore_index=True)


def verdict(folder, rows, players="list.csv", **values):
    rows.to_parquet(folder / "later.parquet")
    files = {"events_file": str(folder / "later.parquet"), "players_file": str(folder / players)}
    return run_cells("retention/04_groups", files | {"randomised": True} | values)


def test_the_share_is_held_out_in_every_band(listed):
    held = (listed["group"] == "control").groupby(listed["risk_band"], sort=False)
    assert list(held.size().index) == ["high", "middle", "low"] and np.ptp(held.size()) <= 1
    assert (held.sum() == (0.2 * held.size()).round()).all()
    shares = listed.groupby("group")["planned_share"].unique().map(list).to_dict()
    assert shares == {"control": [0.2], "offer": [0.8]}


@pytest.mark.slow
def test_the_draw_is_repeated_and_another_does_not_overwrite_it(folder, listed):
    kept = (folder / "list.csv").read_bytes()
    assert score(folder, "--hold-out", 0.2).exit_code == 0
    for options in (["--hold-out", 0.2, "-p", "seed", 1], []):
        assert "records who was held out" in score(folder, *options).output
    assert (folder / "list.csv").read_bytes() == kept


def test_the_list_has_payments_and_attributes_as_of_its_day(folder, earlier):
    table = score_players(earlier, model=folder, as_of="2024-01-31").table.set_index("player")
    paid = earlier[earlier["time"] < "2024-02-01"].groupby("player")["revenue"].sum()
    assert list(table["paid_so_far"]) == list(paid[table.index]) and table["paid_so_far"].any()
    assert set(table["platform"]) == {"web"} and "group" not in table
    assert set(score_players(earlier, model=folder).table["platform"]) == {"ios"}


@pytest.mark.parametrize("share", [0, 1, 20, -0.2, float("nan"), 1e-6])
def test_a_share_that_makes_no_test_is_refused(folder, share):
    done = score(folder, "--hold-out", share, out="refused.csv")
    assert done.exit_code and "Give a share" in done.output
    assert not (folder / "refused.csv").exists()


@pytest.mark.slow
@pytest.mark.parametrize("given", ["new rows", "all rows", "a spreadsheet's CSV", "a workbook"])
def test_a_later_log_gives_the_verdict_on_everyone_over_the_horizon(
    folder, earlier, listed, later, given
):
    rows, name = pd.concat([earlier, later]) if given == "all rows" else later, "list.csv"
    resaved = listed.astype({"player": int}).sort_values("player")
    for column in ("period", "as_of", "horizon_end"):
        resaved[column] = pd.to_datetime(resaved[column])
    if given == "a spreadsheet's CSV":
        name = "resaved.csv"
        resaved.to_csv(folder / name, sep=";", decimal=",", date_format="%d/%m/%y", index=False)
    elif given == "a workbook":
        resaved.to_excel(folder / (name := "resaved.xlsx"), index=False)
    ran = verdict(folder, rows, name)

    week = later[later["time"] < LAST_DAY + pd.Timedelta(days=1)].groupby("player")
    truth = pd.DataFrame({"days_played": week.size(), "revenue": week["revenue"].sum()})
    truth = truth.reindex(listed["player"], fill_value=0).assign(
        came_back=lambda t: t.days_played > 0
    )
    truth = truth.groupby(listed["group"].to_numpy()).mean()
    table = ran.table("group_differences")
    assert set(table["outcome"]) == set(truth)
    for row in table.itertuples():
        assert row.mean == pytest.approx(truth.loc[row.group, row.outcome])
        assert row.players == (listed["group"] == row.group).sum()
    assert "“offer” raises" in ran.answer and "planned sizes" not in ran.said
    clear = ran.table("effects_by_band").query("differs and outcome == 'came_back'")
    assert list(clear["risk_band"]) == ["middle"] and "in the middle band" in ran.answer


@pytest.mark.slow
def test_a_log_without_the_horizon_gives_no_verdict_and_one_with_part_says_so(
    folder, earlier, listed, later
):
    assert "has no whole day of it" in verdict(folder, earlier).answer
    assert "set randomised to true" in verdict(folder, later, randomised=False).answer
    ran = verdict(folder, later[later["time"] < "2024-02-16"])
    assert "4 of the horizon's 7 days" in " ".join(ran.headlines["group_differences"]["doubts"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(player=[f"7.6561{n}E+16" for n in t.index]), "has lost digits"),
        (lambda t: t.assign(player=[f"7656119{n:08}00" for n in t.index]), "rounded the long ids"),
        (lambda t: t.assign(horizon=t["horizon"].mask(t.index < 5, "a/b")), "2 different horizons"),
        (lambda t: t.assign(horizon="next week"), "has no horizon such as"),
        (lambda t: t.rename(columns={"group": "version"}), "nobody was held out"),
    ],
)
def test_a_damaged_list_is_refused(listed, tmp_path, change, message):
    change(listed).to_csv(tmp_path / "list.csv", index=False)
    with pytest.raises(InputError, match=message):
        read_player_table(tmp_path / "list.csv")


def test_an_id_is_restored_only_if_one_player_can_be_meant():
    logged = pd.Index(["007", "08", "008", "9", "09", "-a"])
    found = as_in_log(pd.Index(["7", "8", "9", "'-a", "5"]), logged)
    assert list(found) == ["007", "8", "9", "-a", "5"]


@pytest.mark.slow
def test_the_detectable_effect_is_found_about_four_times_in_five():
    listed = simulated_offer.simulate_list(3000, seed=0).assign(risk_band=risk_bands(3000))
    listed = hold_out(listed.assign(probability=0.3 + 0.6 * listed["probability"]), 0.2)
    risk = listed["probability"] - detectable_effect(listed) * (listed["group"] == "offer")
    rng, p_values = np.random.default_rng(0), []
    for _ in range(100):
        players = listed[["group"]].assign(came_back=rng.random(3000) > risk)
        p_values.append(compare_groups(players, strata=listed["risk_band"])["p_value"][1])
    assert 0.68 < np.mean(np.array(p_values) < 0.05 / 3) < 0.9


def test_groups_are_compared_within_their_strata():
    """The offer does nothing, and went mostly to the band that comes back anyway."""
    bands = pd.Series(np.repeat(["high", "low"], 1000))
    is_offered = np.arange(2000) % 1000 < np.where(bands == "low", 800, 200)
    came_back = np.arange(2000) % 10 < np.where(bands == "low", 9, 1)
    players = pd.DataFrame({"group": np.where(is_offered, "offer", "control"), "back": came_back})
    assert compare_groups(players)["differs"][1]
    assert compare_groups(players, strata=bands)["difference"][1] == pytest.approx(0)


def test_the_absent_are_counted_as_the_cohorts_mark_them(sessions, known):
    counts = count_absent(by_days(sessions), known).to_numpy().tolist()
    assert counts == [[len(cohort), cohort.absent.sum()] for cohort in known.values()]


@pytest.mark.slow
def test_the_forecast_is_plotted_after_the_counts_so_far(folder):
    values = {"events_file": str(folder / "log.parquet"), "period": "week", "max_players": 300}
    ran = run_cells("disengagement/04_players_at_risk", values | {"max_leaves": 4})
    bar, table = ran.headlines["absence_forecast"]["bars"][0], ran.table("absence_forecast")
    assert bar["series"] == pytest.approx([*table["absent"][:-1], table["expected"].iloc[-1]])
    assert bar["dates"] == list(table["away_to"]) and bar["text"] == f"{bar['value']:,.0f}"
    assert table["players"].min() > 300  # All the players, and not only those learnt from.
