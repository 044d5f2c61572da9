"""For each exercise, a mistake that a student could make.

A text is an answer. A pair is an edit to the notebook's own solution.
"""

WRONG = {
    "bins_filled": "[1, 3, 4, 5]",  # Zero hours fill a bin.
    "games_left": "len(kept) // 2",
    "share_under_mean": "(pooled.index < np.mean(pooled.index)).mean()",  # No weights.
    "my_status": ("np.ceil", "np.floor"),
    "log_likelihood": "np.log10(density(five, 1, 5)).sum()",
    "scale_if_unfinished": "fit_weibull(five, censored=five != 0.5).scale_hours",
    "shapes_above_floor": ("fit_weibull(seen).shape", "fit_weibull(everyone).shape"),
    "my_log_likelihood": (" / survival(floor, shape, scale)", ""),
    "projected": "[0.9 / 1.4, 0.5 / 1.4, 0]",
    "rss_factor": "4",
    "my_kernel": ("(f.pdf(t) - g.pdf(t))", "f.pdf(t)"),  # One direction only.
    "my_projection": ("amounts.max()", "amounts[-1]"),
    "two_shapes": "[0.8, 0.8]",
    "shape_of_long_game": "0.8",
    "likeness_at_3": "0.5 / 3",
    "my_shape": ("(whole_hours - 1, whole_hours)", "(whole_hours, whole_hours + 1)"),
    "eight_labels": "(second > first).map({True: 'increasing', False: 'decreasing'})",
    "relabelled": "['G', 'H']",
    "share_unlabelled": ("outcomes.sum()", "outcomes.drop('absent').sum()"),
    "my_quartiles": ("(totals < total).sum()", "((totals <= total).sum() - 1)"),
    "gain_ratio": ("(feature + 1 - both) / feature", "feature + 1 - both"),
    "merit_of_both": (" + 2 * overlap", ""),
    "merit_of_copies": ("np.sqrt(2 + 2 * 1)", "np.sqrt(2)"),
    "nodes_at_25": "models[0]['plain'].tree.n_nodes_",
    "my_uncertainty": ("return 2 * ", "return "),
    "four_measures": "[0.5, 1, 2 / 3, 2 / 3]",  # Recall and precision change places.
    "accuracy_of_halves": "2 / 3",
    "precision_of_halves": "2 / 3",  # As in the balanced sample.
    "my_threshold": "lambda activity, labels: np.median(activity)",
    "roc_area": "5 / 6",  # The tie counts for nothing.
    "halved_brier": ("(chances, chances / 2)", "(chances, chances)"),
    "absent_among_recruits": "0.4",
    "absent_reached": ('["recall"]', '["precision"]'),
    "my_roc_area": (" + (gaps == 0) / 2", ""),
    "days_gained": "[-1, -1]",  # Those who stayed away are left out.
    "won_back": ('middle["difference"]', 'middle["mean"]'),
    "factor_at_twentieth": "2",  # Only the control group is counted.
    "sessions_and_minutes": "[2, 40]",  # The lone event is no session.
    "minutes_at_two_hours": "40",
    "two_medians": "[20.5, 20.5]",
    "my_minutes": ("pauses <= gap", "pauses < gap"),
    "on_day_2": "[2, 4]",
    "on_or_after_day_2": "[3, 4]",
    "careless_share": "2 / 9",
    "my_retention": ("/ len(reached)", "/ len(players)"),
    "left_after_four": "0.5**4",
    "left_after_twelve": ("predict(12)", "predict(11)"),
    "left_if_steady": "0.869**11",
    "my_survival": ("nights + 1", "nights"),
    "margin": ("1.96 * ", ""),
    "margin_of_larger": "0.036 / 4",
    "false_alarms": ('noise["differs"].sum()', '(noise["p_value"] < 0.05).sum()'),
    "my_interval": (
        "(old_back + 1) / (old_players + 2), (new_back + 1) / (new_players + 2)",
        "old_back / old_players, new_back / new_players",
    ),
    "sampling_errors": "3 / 102",
    "daily_errors": "300 / 100_000**0.5",
    "my_step": ("key=squares)", "key=squares) - 1"),
    "share_at_3": "0.8 * 3 / 8",
    "share_so_far": "3 / 8",
    "my_share": ("np.prod", "np.mean"),
    "crash_ratio": "10 / 20",
    "extra_crashes": "10",
    "my_ratio": (".mean()", ".sum()"),
    "plain_gap": "0",
    "players_an_arm": "15.7 * 0.3 * 0.7 / 0.02",
    "my_gap": ("did * rest / (did + rest)", "did + rest"),
    "payers_and_others": "[0.4, 0.4]",
    "any_false_alarm": "1.0",
    "my_clear": (".cumprod()", ""),
    "payers_and_revenue": "[4, 1]",
    "without_largest": "12 / 99",
    "my_revenue": ("day + 1", "day"),
}
