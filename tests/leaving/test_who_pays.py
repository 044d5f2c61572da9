"""Revenue for each new player by an attribute."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, revenue_table
from playtime_core.leaving import segment_revenue
from tests.cells import run_cells
from tests.leaving.games import START, as_log

DAYS = 50


def game(*, search_pays=0.1, rich_from=DAYS, players=4000):
    """`video` has the best day 1, and comes for 20 days. From `rich_from` on, most players pay."""
    rng = np.random.default_rng(0)
    born = rng.integers(DAYS, size=players)
    source = rng.choice(["search", "video"], players)
    source = np.where((born >= 10) & (born < 30), source, "search")
    chance = np.where(born >= rich_from, 0.6, np.where(source == "search", search_pays, 0.1))
    pays = rng.random(players) < chance
    plays = rng.random((players, 12)) < np.where(source == "video", 0.5, 0.3)[:, None]
    plays[:, 0] = True
    player, age = np.nonzero(plays)
    rows = {
        "player": player,
        "days": born[player] + age + rng.uniform(0.05, 0.95, len(age)),
        "revenue": pays[player] * rng.integers(1, 5, len(age)).astype(float),
        "source": np.where(age > 3, "retargeted", source[player]),
    }
    return pd.DataFrame(rows).query("days < @DAYS")


@pytest.mark.parametrize("day", [1, 7, 30])
def test_revenue_by_source_is_that_of_a_plain_count(day):
    rows = game()
    log = as_log(**rows)
    found = revenue_table(log, days=[day], by="source").set_index("source")
    rows["date"] = rows["days"].astype(int)
    rows["born"] = rows.groupby("player")["date"].transform("min")
    last_day = log.timeline.last_day - (START - pd.Timestamp(0)).days
    rows = rows[(rows["date"] <= rows["born"] + day) & (rows["born"] + day <= last_day)]
    each = rows.groupby("player").agg({"source": "first", "born": "first", "revenue": "sum"})
    plain = each.groupby("source").agg(
        players=("revenue", "size"),
        payers=("revenue", np.count_nonzero),
        per_player=("revenue", "mean"),
    )
    pd.testing.assert_frame_equal(found[plain.columns], plain, check_dtype=False)
    came = (START + pd.to_timedelta(each["born"], "D")).groupby(each["source"])
    assert list(found["first_install"]) == list(came.min())
    assert list(found["last_install"]) == list(came.max())


def test_cohorts_of_sources_add_up_to_the_whole():
    log = as_log(**game())
    parts = revenue_table(log, days=[7], cohort="week", by="source")
    whole = revenue_table(log, days=[7]).iloc[0]
    assert parts["players"].sum() == whole["players"]
    paid = (parts["players"] * parts["per_player"]).sum()
    assert paid == pytest.approx(whole["players"] * whole["per_player"])


def test_an_unknown_attribute_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'sorce'.*source"):
        revenue_table(as_log(**game(players=100)), by="sorce")


@pytest.mark.parametrize(
    ("settings", "is_clear"), [({"search_pays": 0.3}, True), ({"rich_from": 35}, False)]
)
def test_a_source_earns_more_only_if_it_does_in_the_same_weeks(settings, is_clear):
    table = segment_revenue(as_log(**game(**settings)), ["source"], day=7).set_index("value")
    assert table["best_day_1"]["video"] and table["per_player"].idxmax() == "search"
    assert table["earns_more"].to_dict() == {"search": is_clear, "video": False}


@pytest.mark.slow
def test_the_page_names_the_better_earner_and_the_segment_that_falls_behind(tmp_path):
    rows = game(search_pays=0.3)
    rows["time"] = START + pd.to_timedelta(rows.pop("days"), "D")
    rows.assign(event="play").to_parquet(path := tmp_path / "log.parquet", index=False)
    ran = run_cells("leaving/04_segments", {"events_file": str(path), "new_from": "2024-01-01"})
    sentence = ran.headlines["segment_revenue"]["sentence"]
    assert "Day 1 does not show which source earns most" in sentence
    assert "from 11 to 30 January 2024" in sentence
    finding, top = ran.headlines["segments"], ran["top"]
    assert "“search”" in finding["sentence"] and finding["picture"]
    assert finding["players"] == pytest.approx((top["share"] - top["others"]) * top["players"])
