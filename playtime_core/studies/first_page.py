"""The headings of the first page, and the order of our findings under them."""

from playtime_core.report.outline import Place

_CHANGED = "What changed?"
_RETURNING = "Do they come back, and how long do they play?"
_LEAVING = "Where do players leave, and what goes with staying?"
_HOW_LONG = "How long do people play a game?"
_AT_RISK = "Who will stay away next?"

# Each finding by the exhibit behind it. A user's finding goes among them by its own `order`.
FIRST_PAGE = {
    "days_not_whole": Place("A fall that needs a look", -30, "news"),
    "log_span": Place("The data", -20, "data"),
    "change_1": Place(_CHANGED, -14, "news"),
    "change_2": Place(_CHANGED, -13, "news"),
    "change_3": Place(_CHANGED, -12, "news"),
    "smallest_falls": Place(_CHANGED, -11, "news"),
    "daily_figures": Place("Where the game stands", -10, "figures"),
    "my_games": Place(_HOW_LONG, -1),
    "long_play": Place(_HOW_LONG, 0),
    "typical_playtimes": Place(_HOW_LONG, 0),
    "concentration": Place(_HOW_LONG, 1),
    "family_tests": Place(_HOW_LONG, 2),
    "peak_by_sample": Place(_HOW_LONG, 3),
    "peak_in_same_games": Place(_HOW_LONG, 4),
    "overall_retention": Place(_RETURNING, 0),
    "session_totals": Place(_RETURNING, 1),
    "projection": Place(_RETURNING, 2),
    "three_class_accuracy": Place("Who is about to stop playing?", 1),
    "against_the_paper": Place("Who is about to stop playing?", 1),
    "split_or_not": Place("Who is about to stop playing?", 2),
    "level_funnel": Place(_LEAVING, 10),
    "last_events": Place(_LEAVING, 11),
    "early_signs": Place(_LEAVING, 12),
    "segments": Place(_LEAVING, 13),
    "revenue": Place("What do they pay?", 15),
    "segment_revenue": Place("What do they pay?", 16),
    "group_differences": Place("What did the test show?", 20),
    "absence_forecast": Place(_AT_RISK, 30),
    "absence_drift": Place(_AT_RISK, 30),
    "absence_models": Place(_AT_RISK, 31),
}

# The findings that rest on whole days alone, so that a missing day cannot move them.
SKIPPING_HOLES = {"overall_retention", "projection", "segments", "daily_figures"}
SKIPPING_HOLES |= {"change_1", "change_2", "change_3", "smallest_falls"}
