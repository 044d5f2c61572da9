"""The caption and layout of each table and figure, in the order of the notebooks."""

import pandas as pd

from playtime_core.report.exhibits import Exhibit
from playtime_core.studies.intervals import estimates

_HEADINGS = {"roc_auc": "ROC area"}
_ACCURACIES = dict.fromkeys(["decreasing", "increasing", "stable"], ".1%") | {"RMSE": ".3f"}


def _sizes_with_range(table: pd.DataFrame) -> pd.DataFrame:
    spread = table["fewest_nodes"].astype(str) + "–" + table["most_nodes"].astype(str)
    return table.drop(columns=["fewest_nodes", "most_nodes"]).assign(range=spread)


def _first_test(outline: pd.DataFrame) -> dict[str, str]:
    return {"first": outline["tests"].iloc[0] or "none"}


def _measures(evaluation: str, paper: tuple[str, ...]) -> Exhibit:
    return Exhibit(
        f"{{of}}, {evaluation}: each label against the other two. Diamonds are the accuracies that "
        "the paper's text gives for a game of its own.",
        f"Recall, precision, F-measure and accuracy by model for {{of}}, {evaluation}.",
        paper=paper,
    )


def _evaluations(table: pd.DataFrame) -> dict[str, str]:
    games = table.drop_duplicates("game")
    return {"how": "; ".join(games["game"] + ": " + games["evaluation"])}


def _models_with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    of_100 = 100 * table[["hits", "hits_low", "hits_high"]].div(table["flagged"], axis=0)
    columns = {
        "model": table["model"].where(~table["ranks"], table["model"] + " (in use)"),
        "absent, of 100 in the top tenth": estimates(of_100, "hits", ".0f"),
        "of 100 at random": (100 * table["absent_share"]).map("{:.0f}".format),
        "ROC area": estimates(table, "roc_auc", ".3f"),
        "forecast minus seen": estimates(table, "overshoot", "+z.1%"),
    }
    return table[["game"]].assign(**columns)


def _rules_with_rates(rules: pd.DataFrame) -> pd.DataFrame:
    shown = rules[["number", "rule", "probability"]].rename(columns={"number": "no."})
    for pair in ("training", "later"):
        if f"{pair}_rate" in rules:
            rates = zip(
                estimates(rules, f"{pair}_rate", ".0%"), rules[f"{pair}_players"], strict=True
            )
            shown[f"absent, {pair}"] = [f"{rate} of\u00a0{players:,}" for rate, players in rates]
    return shown


EXHIBITS = {
    # 01_labels
    "labels_by_hand": Exhibit("Eight invented players.", paper="Algorithm 1"),
    "event_record": Exhibit("The paper's event record, with its example.", paper="Table 1"),
    "our_records": Exhibit(
        "A typical record of each of our logs, once counted: the commonest event, with its median "
        "count.",
        number_format=",.0f",
    ),
    "event_logs": Exhibit("The logs of this report.", paper="Section 3"),
    "event_rows": Exhibit("What became of every row that was read."),
    "retention": Exhibit(
        "Active players and retention, by the first day of each period.",
        formats={"events": ",.0f", "covered": ".1%", "retention": ".1%", "returned": ".0%"},
        rows=40,
    ),
    "label_counts": Exhibit(
        "Players by label. Absent players get no label in the paper.",
        "Bars of decreasing, stable, increasing and absent players in each game.",
        paper="Section 4.3",
    ),
    "quartile_moves": Exhibit(
        "Players of the training pair by their quartile in each period.",
        "Four-by-four grids of players, with the corners that count as a change outlined.",
    ),
    # 02_trees
    "tree_example": Exhibit(
        "Eight invented players: was their team relegated, or a payment declined?"
    ),
    "tree_sizes": Exhibit(
        "Our trees, with the range of their nodes over {p.balanced_samples} samples.",
        view=_sizes_with_range,
        paper="Section 5, tree sizes",
    ),
    "published_tree_sizes": Exhibit("The paper's trees."),
    "tree_size_ratios": Exhibit(
        "Size relative to the plain tree: the median over samples, and their middle 95%.",
        view=lambda table: table.replace("matrix_bytes", "matrix bytes"),
        number_format=".2f",
    ),
    "training_times": Exhibit(
        "Processor time of one fit on the machine that built this page: the median over samples.",
        number_format=".3f",
        paper="Section 5, training times",
    ),
    "tree_top": Exhibit(
        "{of}: the top of the {variant} tree, to at most four levels.",
        "A tree for {of}, whose first test is {first}.",
        words=_first_test,
        paper="Fig. 1",
    ),
    "selected_events": Exhibit(
        "{of}: the events that CFS keeps, and where its tree tests them.",
        number_format=".0f",
        rows=12,
    ),
    # 03_evaluation
    "three_class_accuracy": Exhibit(
        "The share of players whose label is exactly right.",
        "Each model's three-class accuracy with its interval, at balanced and natural shares.",
    ),
    "lead_over_threshold": Exhibit(
        "Each tree minus the threshold, in balanced three-class accuracy, with a paired interval.",
        number_format="+z.1%",
    ),
    "lead_over_quartile": Exhibit("The same against the quartile alone:"),
    "confusion": Exhibit(
        "{of}, {evaluation}: what each model predicted.",
        "Confusion matrices of the threshold and the trees for {of}.",
    ),
    "measures_later": _measures("later period", ("Figs. 5–7",)),
    "measures_in_folds": _measures("cross-validation", ("Figs. 2–4", "Figs. 8–10")),
    "evaluation": Exhibit(
        "Our accuracy on each label, in balanced samples. The file has every measure and interval.",
        formats=_ACCURACIES,
        paper="Section 5, accuracy and RMSE",
    ),
    "published_accuracies": Exhibit(
        "The accuracies that the paper's text gives, on its own games.", formats=_ACCURACIES
    ),
    "selection_optimism": Exhibit(
        "Three-class accuracy of the CFS tree, by where selection runs.",
        formats={"event_types": ",", "inside": ".1%", "outside": ".1%"},
        number_format="+z.1%",
    ),
    "progress_leak": Exhibit(
        "Simulated data: a tree trained on progress as it stood after the first period, or after "
        "the second.",
        "Accuracy in cross-validation and in the later period, for progress read on time and late.",
    ),
    "disengagement_choices": Exhibit("The choices, with the report's own value first."),
    # 04_players_at_risk
    "absence_tree_search": Exhibit("The tree's three best settings in cross-validation:"),
    "absence_models": Exhibit(
        "The four models, on dates or players that they did not learn from ({how}), with 95% "
        "intervals. The ROC area is how often an absent player is ranked above a present one. The "
        "file has more measures.",
        words=_evaluations,
        view=_models_with_intervals,
    ),
    "absence_differences": Exhibit("Their differences, with paired intervals:"),
    "absence_curves": Exhibit(
        "{of}: what happens as more of each list is flagged.",
        "ROC, precision-recall and lift curves of the four models for {of}.",
    ),
    "absence_calibration": Exhibit(
        "{of}: observed against predicted absence, with 95% intervals.",
        "Calibration of the four models for {of}, against a diagonal.",
    ),
    "absence_drift": Exhibit(
        "Each earlier date: the share of its players who stayed away, and the ranking model's "
        "forecast.",
        view=lambda table: table.rename(columns=_HEADINGS),
        columns=["game", "as_of", "use", "players", "absent_share", "predicted_share", "ROC area"],
        formats={"ROC area": ".3f"},
    ),
    "recruitment": Exhibit("Logistic regression's forecast and what happened, by who is sampled."),
    "absence_rules": Exhibit(
        "{of}: the rules, riskiest first, with the rate of absence (95% interval) of their "
        "players. Days, hours and events are those of the window, unless a rule says otherwise.",
        view=_rules_with_rates,
        formats={"probability": ".0%"},
        rows=1000,
    ),
    "absence_tree": Exhibit(
        "{of}: the top of the same tree, with the training players at each node.",
        "The absence tree for {of}, whose first test is {first}.",
        words=_first_test,
    ),
    "players_at_risk": Exhibit(
        "The top of the list. The file alone has the players' ids, so keep it private.",
        view=lambda table: table.query("rank <= 5"),
        columns=["game", "rank", "probability", "reason", "rule_number"],
        formats={"probability": ".0%"},
        player_level=True,
    ),
}
