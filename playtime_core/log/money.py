"""Who paid what, and on which day. Money counts even on a row that is no play."""

from collections.abc import Mapping
from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd

from playtime_core.log.amounts import (
    ADVERT,
    LEAST_PRICE,
    NONE,
    PURCHASE,
    REFUND,
    are_too_small,
    kind_of,
)
from playtime_core.log.census import DAY, KeptRows
from playtime_core.log.timeline import Timeline
from playtime_core.log.twin_payments import drop_twins, find_twins
from playtime_core.reading.values import plain_id
from playtime_core.reading.vendors.preset import Amounts

SUMS = ["purchases", "refunds", "adverts", "revenue"]
MOST_LINES = 30
_TAKEN_AS = {PURCHASE: "purchases", REFUND: "refunds", ADVERT: "from adverts", NONE: "no money"}
_TAKEN_BY_SIZE = "from adverts, as the amounts are too small for prices"


@dataclass(frozen=True, eq=False)
class Money:
    """A log's money. Refunds are negative, and `revenue` adds them to purchases and adverts.

    repeats: the rows that were left out, as they repeat a transaction.
    twins: event, twin, rows: so many of an event's rows were left out, as its twin logs them too.
    payments: player, day and the SUMS. A player is a position in `ids`.
    ids: the log's players, and after them those who have money in it but no play.
    purchases: player, time and amount of each purchase by one of the log's players.
    """

    repeats: int
    twins: pd.DataFrame
    payments: pd.DataFrame
    ids: pd.Index
    purchases: pd.DataFrame

    def through(self, timeline: Timeline, last: int, *, first: int = 0) -> pd.DataFrame:
        """The SUMS of each player's days `first` to `last`, and whether that makes them a `payer`.

        A payer has made a purchase, and has not had it all refunded.
        """
        count = len(timeline.ids)
        paid = self.payments[self.payments["player"] < count]
        paid = paid[(paid["day"] - timeline.day_0[paid["player"]]).between(first, last)]
        sums = {name: np.bincount(paid["player"], paid[name], count).round(6) for name in SUMS}
        return pd.DataFrame(sums).assign(payer=sums["purchases"] > -sums["refunds"])


def amounts_by_event(rows: KeptRows, told: Mapping[str, str]) -> pd.DataFrame:
    """event, currency, rows, total, kind: for the amounts other than zero.

    `by_size` marks the adverts that only their amounts tell. `is_mixed` marks the purchases of
    which most, but not all, are below any price.
    """
    with rows.clean.connect() as db:
        table = db.execute(f"""
            SELECT event::VARCHAR AS event, coalesce(currency, '') AS currency, count(*) AS rows,
                sum(revenue)::DOUBLE AS total,
                count_if(abs(revenue) < {LEAST_PRICE})::BIGINT AS small,
                count_if(revenue <> round(revenue, 2))::BIGINT AS uneven
            FROM parsed WHERE revenue <> 0 AND {rows.census.with_idle_rows}
            GROUP BY ALL ORDER BY 1, 2""").df()
    layouts = rows.clean.parsed.layouts
    vendor = next((layout.amounts for layout in layouts if layout.amounts.kinds), Amounts())
    kinds = [kind_of(event, told, vendor) for event in table["event"]]
    table = table.assign(kind=pd.Series(kinds, dtype=str))
    by_size, is_unknown = are_too_small(table), table["kind"] == ""
    return table.assign(
        kind=table["kind"].mask(is_unknown, PURCHASE).mask(by_size, ADVERT),
        by_size=by_size,
        is_mixed=is_unknown & ~by_size & (table["small"] > table["rows"] / 2),
    )


def described(amounts: pd.DataFrame, money: Money | None) -> list[str]:
    """The table of `amounts_by_event`, for `playtime check`."""
    if amounts.empty:
        return []
    lines = ["Amounts"]
    largest = amounts.sort_values("total", key=abs, ascending=False, kind="stable")
    for row in largest.head(MOST_LINES).itertuples():
        total = f"{row.total:,.2f} {row.currency}".strip()
        taken_as = _TAKEN_BY_SIZE if row.by_size else _TAKEN_AS[row.kind]
        lines.append(f"{total:>17}  {row.event}, on {row.rows:,} rows: {taken_as}")
    if len(amounts) > MOST_LINES:
        lines.append(f"There are {len(amounts) - MOST_LINES:,} smaller totals.")
    if money and money.repeats:
        lines.append(f"Of those rows, {money.repeats:,} repeat a transaction, and are left out.")
    for event, twin, count in money.twins.itertuples(index=False) if money else ():
        lines.append(
            f"{count:,} rows of {event} are left out, as {twin} logs the same payment within "
            "seconds. If they are two payments, name both events in amounts."
        )
    example = f"{largest['event'].iloc[0]}=none"
    return [*lines, f"To take one otherwise, set amounts, as in {example}.", ""]


def find_money(rows: KeptRows, told: Mapping[str, str]) -> Money:
    amounts = rows.query(amounts_by_event, told)
    kinds = amounts.loc[amounts["kind"] != NONE, ["event", "kind"]].drop_duplicates()
    transaction = "transaction" if rows.clean.has("transaction") else "NULL::VARCHAR"
    with rows.connect() as db:
        db.register("kinds", kinds)
        db.execute(f"""
            CREATE TABLE paid AS
            SELECT player, player_code, time, event, {transaction} AS transaction,
                CASE WHEN player_code IS NULL THEN {plain_id("player::VARCHAR")} END AS absent,
                if(kinds.kind = '{PURCHASE}' AND revenue < 0, '{REFUND}', kinds.kind) AS taken_as,
                if(kinds.kind = '{REFUND}', -abs(revenue), revenue) AS amount
            FROM (FROM parsed WHERE revenue <> 0 AND {rows.census.with_idle_rows})
                JOIN (SELECT event::VARCHAR AS event, kind::VARCHAR AS kind FROM kinds) kinds
                USING (event) LEFT JOIN player_codes USING (player)""")
        twins = find_twins(db, kinds, told)  # The whole log shows these, whoever is chosen.
        if rows.chosen:  # Whoever paid and never played is not chosen.
            db.execute("DELETE FROM paid WHERE player_code IS NULL")
        repeats = _drop_repeats(db) if rows.clean.has("transaction") else 0
        twins = drop_twins(db, twins)
        sums = [
            f"coalesce(sum(amount) FILTER (taken_as = '{kind}'), 0)::DOUBLE AS {name}"
            for kind, name in zip([PURCHASE, REFUND, ADVERT], SUMS, strict=False)
        ]
        found = db.execute(f"""
            SELECT coalesce(player_code, -1) AS player, absent, {DAY} AS day, {", ".join(sums)},
                sum(amount)::DOUBLE AS revenue
            FROM paid GROUP BY 1, 2, 3 ORDER BY 2 NULLS FIRST, 1, 3""").df()
        purchases = db.execute(f"""
            SELECT player_code AS player, time::TIMESTAMP_NS AS time, amount::DOUBLE AS amount
            FROM paid WHERE taken_as = '{PURCHASE}' AND player_code NOT NULL ORDER BY ALL""").df()
    places, absent = pd.factorize(found.pop("absent"))
    players = rows.census.players
    found["player"] = np.where(places < 0, found["player"], len(players) + places)
    return Money(repeats, twins, found, players.append(absent.astype(players.dtype)), purchases)


def _drop_repeats(db: duckdb.DuckDBPyConnection) -> int:
    """Keep a transaction's first row, and its other items: the same event with other amounts.

    A refund has the id of its purchase. Where most ids recur among players, each player counts
    their own transactions, so the ids of two players say nothing.
    """
    pairs, ids = db.execute("""
        SELECT count(DISTINCT (player_code, absent, transaction)), count(DISTINCT transaction)
        FROM paid WHERE transaction NOT NULL""").fetchall()[0]
    same = "transaction, taken_as" if pairs <= 2 * ids else "transaction, taken_as, player_code"
    order = "ORDER BY time, event, player_code, absent"
    return db.execute(f"""
        DELETE FROM paid WHERE rowid IN (
            SELECT rowid FROM paid WHERE transaction NOT NULL AND taken_as <> '{ADVERT}'
            QUALIFY event <> first(event) OVER (PARTITION BY {same} {order})
                OR row_number() OVER (PARTITION BY {same}, amount {order}) > 1
        )""").fetchall()[0][0]
