"""What is money, and who has paid."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events, retention_table, revenue_table
from playtime_core.cli.check import check_input
from playtime_core.errors import InputWarning
from playtime_core.leaving import largest_spenders
from playtime_core.log.amounts import kind_of
from playtime_core.reading.vendors.preset import Amounts
from tests.cells import run_cells
from tests.meaning import exports
from tests.meaning.exports import ARRIVALS, HOUR, frame, revenue, saved
from tests.meaning.games import DAY, OPENS


def plain(*extra):
    installs = [(who, time, "first_open", None) for who, time, _ in ARRIVALS]
    return frame("player time event revenue", *installs, *extra)


def of_each(event, amount, *, first, after=HOUR):
    """A row for so many of each ten players."""
    return [(who, time + after, event, amount) for who, time, n in ARRIVALS if n < first]


def test_an_advert_makes_nobody_a_payer():
    rows = plain(*of_each("ad_impression", 0.02, first=10), *of_each("purchase", 5, first=1))
    found = revenue_table(rows, days=[0]).iloc[0]
    assert (found["players"], found["payers"]) == (120, 12)
    assert (found["per_player"], found["from_ads"]) == pytest.approx((0.52, 0.02))


@pytest.mark.parametrize(
    ("kind", "events"),
    [
        (
            "purchase",
            "purchase remove_ads buyNoAds iap_ad_free subscription_start trial_converted",
        ),
        ("", "level_end add_gems"),
        ("none", "trial_started StartTrial free_trial subscription_start_trial trial_expired"),
        ("none", "paywall_view offer_shown subscription_expired"),
        ("advert", "rv_finished offerwall_complete"),
        ("advert", "ad_impression AdRevenue rewarded_video interstitial_shown ad_view ad_click"),
        ("refund", "refund purchase_refunded Chargeback app_store_refund"),
        (
            "none",
            "begin_checkout add_to_cart purchase_failed spend_virtual_currency refund_request",
        ),
    ],
)
def test_the_usual_names_tell_the_kind(kind, events):
    assert {kind_of(event, {}, Amounts()) for event in events.split()} == {kind}


def test_the_option_corrects_a_kind_and_check_lists_them(tmp_path):
    rows = plain(*of_each("video", 0.5, first=2), *of_each("gift", 3, first=1))
    rows.to_csv(path := tmp_path / "log.csv", index=False)
    said = "\n".join(check_input(str(path), {"amounts": "vid*=advert", "period": "3d"}))
    assert "36.00  gift, on 12 rows: purchases" in said
    assert "12.00  video, on 24 rows: from adverts" in said
    found = revenue_table(read_events(rows, amounts=["video=advert", "gift=none"]), days=[0])
    assert (found["payers"][0], found["per_player"][0]) == (0, pytest.approx(0.1))
    with pytest.raises(InputError, match="amounts has 'gift=free'"):
        read_events(rows, amounts="gift=free")
    with pytest.warns(InputWarning, match="have no amount: gfit"):
        read_events(rows, amounts="gfit=none")


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_firebases_value_is_money_only_on_its_events_of_money(tmp_path, suffix):
    def total(*events):
        records = [exports.firebase(who, time, "first_open") for who, time, _ in ARRIVALS]
        records += [exports.firebase("p0-0", OPENS + 11 * HOUR, *event) for event in events]
        return revenue(read_events(saved(records, tmp_path / f"events{suffix}")))

    assert total(("begin_checkout", 9.0), ("level_up", 50.0), ("purchase", 9.0)) == 9
    assert total(("purchase", 9.0, "T1"), ("refund", 9.0, "T1")) == 0
    assert total(("purchase", 9.0, "T1"), ("in_app_purchase", 9.0, "T1")) == 9
    assert total(("purchase", 9.0, "(not set)"), ("purchase", 9.0, "(not set)")) == 18


@pytest.mark.parametrize(
    ("event", "amount", "per_player"),
    [
        ("refund", -5, 0),
        ("refund", 5, 0),
        ("purchase", -5, 0),
        ("app_store_refund", -5, 0),
        ("app_store_subscription_renew", 5, 2),
        ("subscription_renewed", 5, 2),
    ],
)
def test_a_stores_row_is_money_and_no_play(event, amount, per_player):
    bought = of_each("purchase", 5, first=2)
    log = read_events(plain(*bought, *of_each(event, amount, first=2, after=DAY)))
    assert revenue_table(log, days=[1])["per_player"][0] == per_player
    assert retention_table(log, days=[1], cohort=None)["retained"][0] == 0
    assert revenue(log) == 120 * per_player and log.players["active_days"].max() == 1


def test_the_renewal_of_someone_who_never_plays_counts_in_the_totals():
    log = read_events(plain(("gone", OPENS + DAY, "app_store_subscription_renew", 7)))
    assert log.days.query("revenue > 0")[["player", "events"]].to_numpy().tolist() == [["gone", 0]]
    assert "gone" not in log.players.index and revenue_table(log)["payers"].sum() == 0


@pytest.mark.parametrize("loss", ["-4.99", "(4.99)", "−4.99", "4.99-", "( 4.99 )", "–4.99"])
def test_a_loss_is_read_as_accounts_write_it(loss):
    rows = frame("player time revenue", ("a", OPENS, "10"), ("a", OPENS, loss), ("a", OPENS, "-"))
    assert revenue(read_events(rows)) == 5.01


def test_an_amount_that_is_no_number_is_warned_of():
    rows = frame("player time revenue", ("a", OPENS, "10"), ("a", OPENS, "4.99 CR"))
    with pytest.warns(InputWarning, match=r"no number.*4\.99 CR"):
        read_events(rows)


def plain_record(who, time, event, usd=None):
    return {"player": who, "time": str(time), "event": event} | (
        {"Revenue": usd, "currency": "EUR"} if usd else {}
    )


def amplitude_record(who, time, event, usd=None):
    return exports.amplitude(who, time, event, **({"$revenue": usd} if usd else {}))


@pytest.mark.parametrize(
    ("make", "column"),
    [
        (exports.firebase, "event_value_in_usd"),
        (amplitude_record, "event_properties.$revenue"),
        (plain_record, "Revenue"),
    ],
)
def test_revenue_is_found_however_late_it_first_appears(tmp_path, make, column):
    for day, purchases in enumerate([{5}, {2500}, set()]):
        times = pd.date_range(OPENS + day * DAY, periods=2600, freq="30s")
        records = [
            make(str(n % 50), time, *(("purchase", 4.0) if n in purchases else ("play",)))
            for n, time in enumerate(times)
        ]
        saved(records, tmp_path / f"{day}.jsonl")
    assert revenue(read_events(tmp_path)) == revenue(read_events(tmp_path, revenue=column)) == 8
    assert revenue(read_events(tmp_path / "1.jsonl")) == 4


IN_CENTS = {
    "EVENT_JSON.convertedProductAmount": [
        exports.unity("a", OPENS, "transaction", convertedProductAmount=499, revenueValidated=1),
        exports.unity("b", OPENS, "transaction", convertedProductAmount=999, revenueValidated=2),
    ],
    "EventData.OrderTotal": [
        exports.playfab("a", OPENS, "player_realmoney_purchase", OrderTotal=499),
        exports.playfab("a", OPENS, "player_logged_in"),
    ],
    "data.amount": [
        exports.gameanalytics("a", OPENS, "business", event_id="a:b", amount=499, currency="USD"),
        exports.gameanalytics("a", OPENS, "resource", event_id="Source:Gems", amount=50),
    ],
}


@pytest.mark.parametrize("column", IN_CENTS)
def test_a_vendors_cents_are_found_and_stay_cents_when_named(tmp_path, column):
    for suffix in [".jsonl"] if column == "data.amount" else [".jsonl", ".csv", ".parquet"]:
        path = saved(IN_CENTS[column], tmp_path / f"events{suffix}")
        assert revenue(read_events(path)) == revenue(read_events(path, revenue=column)) == 4.99


def test_mixpanels_price_is_found(tmp_path):
    records = [exports.mixpanel("a", OPENS, "$ae_iap", **{"$ae_iap_price": 1.99})]
    assert revenue(read_events(saved(records, tmp_path / "a.jsonl"))) == 1.99


def test_a_transaction_counts_once():
    rows = frame(
        "player time event revenue transaction_id",
        ("a", OPENS, "purchase", 5, "T1"),
        ("a", OPENS + HOUR, "purchase", 5, "T1"),
        ("a", OPENS + HOUR, "purchase_verified", 3.5, "T1"),
        ("new phone", OPENS + DAY, "purchase", 5, "T1"),
        ("b", OPENS, "purchase", 2, "T2"),
        ("b", OPENS, "purchase", 1, "T2"),
        ("c", OPENS, "purchase", 10, None),
        ("c", OPENS, "purchase", 10, None),
    )
    assert revenue(read_events(rows)) == 5 + 2 + 1 + 20
    assert revenue(read_events(rows, transaction="")) == rows["revenue"].sum()


def test_transactions_that_each_player_numbers_are_not_taken_for_repeats():
    rows = [(who, OPENS, "purchase", 1, number) for who in range(9) for number in (1, 2, 2)]
    assert revenue(read_events(frame("player time event revenue transaction_id", *rows))) == 18


def test_a_price_and_a_quantity_give_their_product(tmp_path):
    records = [
        exports.amplitude(1, OPENS, "buy", **{"$price": 2, "$quantity": 3}),
        exports.amplitude(1, OPENS, "buy", **{"$price": 2, "$quantity": 5, "$revenue": 9}),
        exports.amplitude(1, OPENS, "buy", **{"$price": 0.5}),
        exports.amplitude(1, OPENS, "buy_sword", price=400),
    ]
    assert revenue(read_events(saved(records, tmp_path / "a.jsonl"))) == 15.5
    rows = [("a", OPENS, "purchase", 2, 3), ("a", OPENS, "shop_open", 100, 1)]
    assert revenue(read_events(frame("player time event price quantity", *rows))) == 6


def test_the_sums_equal_those_of_pandas():
    rng, size = np.random.default_rng(0), 3000
    signs = {"purchase": 1, "refund": -1, "ad_impression": 1, "add_to_cart": 0}
    rows = pd.DataFrame(
        {
            "player": rng.integers(80, size=size).astype(str),
            "time": OPENS + rng.uniform(0, 20, size) * DAY,
            "event": rng.choice(list(signs), size),
            "revenue": rng.integers(1, 999, size) / 100,
        }
    )
    signed = rows["revenue"] * rows["event"].map(signs)
    expected = signed.groupby([rows["player"], rows["time"].dt.normalize()]).sum()
    found = read_events(rows).days.astype({"player": str}).set_index(["player", "day"])["revenue"]
    assert found.to_dict() == pytest.approx(expected.to_dict())


def test_the_page_says_when_a_few_accounts_hold_much_and_they_can_be_left_out(tmp_path):
    installs = [(n, OPENS + n % 40 * DAY + HOUR, "first_open", None) for n in range(2000)]
    paying = [(n, time, "purchase", 5 + n % 7) for n, time, *_ in installs[::9]]
    testers = [(n, time, "purchase", 90) for n, time, *_ in installs[1:7]]
    rows = frame("player time event revenue", *installs, *paying, *testers)
    rows.to_parquet(path := tmp_path / "log.parquet")
    without = read_events(rows, exclude_players=range(1, 7))
    few, right = largest_spenders(rows, day=1), revenue_table(without, days=[1])["per_player"][0]
    assert (few.accounts, few.per_player) == (6, pytest.approx(right))
    assert largest_spenders(without, day=1) is None
    ran = run_cells("leaving/05_revenue", {"events_file": str(path), "retention_days": [1]})
    said = ran.headlines["revenue"]["sentence"]
    assert f"6 accounts hold {few.share:.0%}" in said and f"{right:.2f}" in said


def day_0(rows, **options):
    found = revenue_table(read_events(rows, **options), days=[0]).iloc[0]
    return found["payers"], round(found["per_player"], 6), round(found["from_ads"], 6)


def checked(rows, tmp_path):
    rows.to_csv(path := tmp_path / "log.csv", index=False)
    return "\n".join(check_input(str(path), {"period": "3d"}))


@pytest.mark.parametrize("bought", ["purchase", "gem_pack"])
def test_amounts_far_below_any_price_are_an_adverts(bought, tmp_path):
    rows = plain(*of_each("clip_done", 0.02, first=10), *of_each(bought, 5, first=1))
    assert day_0(rows) == (12, 0.52, 0.02)
    assert day_0(rows, amounts="clip_done=purchase") == (120, 0.52, 0)
    assert "clip_done, on 120 rows: from adverts, as the amounts are" in checked(rows, tmp_path)


def test_an_advert_in_yen_is_told_by_its_fractions_and_a_cheap_item_is_a_purchase():
    purchases = of_each("purchase", 500, first=1)
    assert day_0(plain(*of_each("clip_done", 2.125, first=10), *purchases)) == (12, 52.125, 2.125)
    assert day_0(plain(*of_each("hint", 0.99, first=10), *purchases)) == (120, 50.99, 0)


def test_an_event_with_both_prices_and_far_smaller_amounts_is_doubted():
    rows = plain(*of_each("income", 0.02, first=10), *of_each("income", 5, first=1))
    with pytest.warns(InputWarning, match="payers may be too many.*income"):
        read_events(rows)


def test_a_trial_is_money_only_once_it_converts():
    converted = of_each("trial_converted", 10, first=1, after=2 * HOUR)
    assert day_0(plain(*of_each("trial_started", 10, first=5), *converted)) == (12, 1, 0)


def test_a_payment_under_several_events_counts_once(tmp_path):
    second = pd.Timedelta(seconds=1)
    rows = plain(
        *of_each("purchase", 5, first=2),
        *of_each("purchase", 5, first=1, after=HOUR + 9 * second),  # They buy it again.
        *of_each("in_app_purchase", 5, first=2, after=HOUR + 2 * second),
        *of_each("in_app_purchase", 5, first=1, after=HOUR + 11 * second),
        *of_each("receipt_ok", 5, first=1, after=HOUR + 3 * second),
    )
    assert day_0(rows) == (24, 1.5, 0)
    assert day_0(rows, amounts="*=purchase") == (24, 3.5, 0)
    assert "36 rows of in_app_purchase are left out, as purchase logs" in checked(rows, tmp_path)
    assert revenue(read_events(rows).of_players(["p0-0"])) == 10


def test_two_items_that_are_sometimes_bought_together_are_two_payments():
    soon = HOUR + pd.Timedelta(seconds=5)
    coins = of_each("buy_coins", 5, first=1, after=soon)
    coins += of_each("buy_coins", 5, first=1, after=3 * HOUR)
    assert day_0(plain(*of_each("buy_gems", 5, first=3), *coins)) == (36, 2.5, 0)
