"""What a row tells of money. Whether that is a purchase is decided later, by the event."""

from playtime_core.reading.layouts import Layout
from playtime_core.reading.row_checks import is_null_marker, is_placeholder
from playtime_core.reading.source import Spelling
from playtime_core.reading.values import as_number, as_text

# In a plain table, a price on any other event is only what something would cost.
_PAYMENT = "'(?i)purchase|refund|payment|transaction|(^|[^a-z])(iap|order|buy)'"


def columns(layout: Layout, spelling: Spelling) -> dict[str, str]:
    """The clean columns `revenue`, `currency` and `transaction`.

    `odd_revenue` is the text of an amount that is no number.
    """
    total, price = layout.one("revenue"), layout.one("price")
    amounts = [as_number(total, spelling)] if total else []
    if price:
        quantity = layout.one("quantity")
        times = f"coalesce({as_number(quantity, spelling)}, 1)" if quantity else "1"
        product = f"{as_number(price, spelling)} * {times}"
        if layout.one("event") and not layout.is_vendors("price"):
            product = f"CASE WHEN regexp_matches(event, {_PAYMENT}) THEN {product} END"
        amounts.append(product)
    if not amounts:
        return {}
    amount = f"coalesce({', '.join(amounts)}) / {100 if layout.amounts.in_cents else 1}"
    currency = f"nullif(upper(trim({as_text(layout.one('currency'))})), '')"
    found = {
        "revenue": f"TRY_CAST({amount} AS DECIMAL(18, 6))",  # Decimals add up alike in any order.
        "currency": f"CASE WHEN {amount} NOT NULL THEN {currency} END",
    }
    if total and total.type == "VARCHAR":
        is_odd = f"{amounts[0]} IS NULL AND NOT {is_null_marker(total.sql)}"
        found["odd_revenue"] = f"CASE WHEN {is_odd} THEN nullif(trim({total.sql}), '-') END"
    if transaction := layout.one("transaction"):
        text = f"trim({as_text(transaction)})"
        found["transaction"] = f"CASE WHEN NOT {is_placeholder(text)} THEN {text} END"
    return found
