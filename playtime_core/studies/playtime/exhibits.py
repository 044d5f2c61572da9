"""The caption and layout of each table and figure, in the order of the notebooks."""

from playtime_core.report.exhibits import Exhibit
from playtime_core.studies.intervals import estimates

_ARCHETYPE = [
    "archetype",
    "share",
    "median_hours",
    "peak_hours",
    "share_beyond_35h",
    "examples",
    "over_represented",
]
_GAME = ["game", "players", "observed_median_hours", "fitted_median_hours", "fit", "archetype"]
_PEAK = ["peak_hours", "peak_hours_low", "peak_hours_high"]
_SHAPE = ["shape", "shape_low", "shape_high"]
_MEDIAN = ["median_hours", "median_low_hours", "median_high_hours"]


def _stability(reading: str) -> Exhibit:
    return Exhibit(
        f"The archetypes of the {reading} reading, with 95% intervals over {{p.resamples}} "
        "resamples.",
        columns=["archetype", "share", "share_low", "share_high", *_PEAK, "recovered"],
        formats={"recovered": ".0%"} | dict.fromkeys(_PEAK, ".1f"),
    )


EXHIBITS = {
    # 01_data
    "filters_by_hand": Exhibit("Four invented games. The core gives the same statuses."),
    "playtime_account": Exhibit("The rows of {data}."),
    "filters": Exhibit(
        "What each filter removes, in the paper's order. Later steps appear when a fit fails.",
        view=lambda table: table[(table.index < 5) | (table["games_removed"] > 0)],
        paper="Section III",
    ),
    "audiences": Exhibit(
        "How many games have at least so many players. Games left of the line are dropped.",
        "A falling curve of the number of games against the least number of players, on "
        "logarithmic axes, with a line at the filter's threshold.",
    ),
    "sample_sizes": Exhibit(
        "The paper's data and ours. Games and hours are after the filters. Players are all who "
        "played anything, where the data has player ids.",
        paper="Table I",
    ),
    "most_played": Exhibit("The games with the most players."),
    "concentration": Exhibit(
        "All playtimes of the games kept, pooled.",
        "Two rising curves over a logarithmic axis of hours: the share of playtimes up to each "
        "length, and the share of all hours that they hold.",
    ),
    # 02_weibull
    "likelihood_by_hand": Exhibit(
        "The log density of each invented playtime. The core's pair has the greatest sum.",
        number_format=".2f",
    ),
    "example_histograms": Exhibit(
        "The first {hours} hours of popular games, from the shortest-lived to the longest. Bars "
        "and curves alike are the share of players in each hour.",
        "Hourly histograms of playtime for example games, each with two fitted curves.",
        words=lambda table: {"hours": table["hour"].max()},
        paper="Fig. 2",
    ),
    "game_fits": Exhibit(
        "The recommended fits of those games, with 95% intervals. The file holds every title, with "
        "a status that says why some have no fit.",
        columns=["game", "players", *_SHAPE, "scale_hours", *_MEDIAN],
        formats=dict.fromkeys(_SHAPE, ".2f"),
    ),
    "parameter_space": Exhibit(
        "Every game as one point. Above the dashed line a game's curve has a peak.",
        "Scatter plots of each game's Weibull shape against its scale, one for each reading.",
        paper="Fig. 3",
    ),
    "ks_statistics": Exhibit(
        "The KS statistic over games. Only the published reading can be set against the paper's "
        "mean: for binned playtimes the gap is measured at the bins' edges alone.",
        "Cumulative curves of the games' KS statistics under both readings, with a line at the "
        "paper's mean.",
        paper="Section VI",
    ),
    "survival": Exhibit(
        "Survival: the share of players who go on beyond each playtime.",
        "Falling Kaplan–Meier steps for the example games, each with its fitted Weibull.",
    ),
    "hazard": Exhibit(
        "Hazard, observed and fitted, averaged over spans that hold like numbers of players.",
        "Observed rates of stopping for the example games as dots, with the fitted hazard as a "
        "line, on logarithmic axes.",
    ),
    "probability_plots": Exhibit(
        "Weibull probability plots.",
        "Observed playtimes of the example games on Weibull paper, with the fit as a straight "
        "line.",
    ),
    "best_families": Exhibit(
        "Which family fits each game best. The exponential is the Weibull with shape 1.",
        "Bars of the share of games that each of five families fits best, at two resolutions.",
    ),
    "family_tests": Exhibit(
        "The share of games where the Weibull stands up, with 95% intervals. The file holds each "
        "game.",
        number_format=".0%",
    ),
    "held_out_families": Exhibit(
        "How much better than the Weibull each family predicts unseen players of the {games} most "
        "played games, in nats a player, with 95% intervals over games.",
        view=lambda table: table.assign(gain=estimates(table, "gain", "+z.3f")).pivot_table(
            "gain", "family", "floor", "first", sort=False
        ),
    ),
    "two_audiences": Exhibit(
        "The most played games that clearly hold two audiences, as fitted. The file holds every "
        "game.",
        view=lambda table: table[table["two_audiences"]],
        columns=["game", "players", "shorter_share", "shorter_median_hours", "longer_median_hours"],
        rows=10,
    ),
    "long_play": Exhibit(
        "The games at each mark; then the players who pass it, and the hours played after it, "
        "pooled over games. The file holds each game.",
        paper="Section VII",
    ),
    # 03_archetypes
    "convex_hulls": Exhibit(
        "Simulated points. With more archetypes, their polygon approaches the convex hull.",
        "The same cloud of points several times, each with a polygon of more archetypes around it.",
        paper="Fig. 1",
    ),
    "projection_by_hand": Exhibit("One projection. The core finds the same nearest mixture."),
    "convergence": Exhibit(
        "Algorithm 1 on {games:,} games with V = {p.kernel_v:g} and W = {p.kernel_w:g}: single "
        "steps from a random start. The dashed line is where our faster steps end.",
        "The residual sum of squares falling and levelling off over the iterations.",
        paper="Fig. 4",
    ),
    "archetype_curves_published": Exhibit(
        "The archetypes, as published, from the first whole hour: that reading sees no less.",
        "Density and survival over the first 50 hours for each archetype of the published reading.",
        paper="Fig. 5",
    ),
    "archetypes_published": Exhibit(
        "The archetypes' fitted curves, as published. A game counts for the one of its greatest "
        "membership. A peak at 0 means that the curve only falls, and whole hours cannot show one "
        "under 1.",
        columns=[name for name in _ARCHETYPE if name != "examples"],
        paper="Table II",
    ),
    "paper_archetypes": Exhibit("The paper's four archetypes."),
    "archetype_pairings": Exhibit(
        "The paper's archetypes and ours. The one that peaks latest stands for z2, and the others "
        "follow by their medians. If none peaks after the first hour, pairing all four by median "
        "is as good, and both ways are judged. The last columns give the share of games with the "
        "paper's types, in that archetype and among all games.",
        view=lambda table: table.rename(
            columns={"typed": "share_of_those_types", "typed_overall": "share_overall"}
        ).drop(columns=["lift", "typed_low", "typed_high", "lead", "lead_low", "lead_high"]),
    ),
    "simplex_published": Exhibit(
        "Every game between the archetypes, as published. Games along the edges and in the middle "
        "are mixtures.",
        "Games as points inside a polygon whose corners are the archetypes of the published "
        "reading.",
        paper="Fig. 6",
    ),
    "archetype_curves": Exhibit(
        "The recommended archetypes.",
        "Density and survival over the first 50 hours for each recommended archetype.",
    ),
    "archetypes": Exhibit(
        "The recommended archetypes' fitted curves. The examples are the most played games that "
        "clearly belong to each. The file adds the nearest single Weibull.",
        view=lambda table: table.filter(_ARCHETYPE),
    ),
    "memberships": Exhibit(
        "Every game between the recommended archetypes.",
        "Games as points inside a polygon whose corners are the recommended archetypes.",
    ),
    "nearest_games": Exhibit(
        "The games whose curves are most like each archetype.",
        view=lambda table: table.groupby("archetype", sort=False, observed=True).agg(
            games=("game", "; ".join)
        ),
    ),
    "genre_enrichment": Exhibit(
        "The genres and tags most surely over-represented, at a false-discovery rate of 5%. The "
        "file holds every test.",
        view=lambda table: (
            table.query("over_represented").groupby("archetype", observed=True).head(3)
        ),
        columns=["archetype", "tag", "games", "share", "overall_share", "lift"],
    ),
    "planted_profiles": Exhibit("Simulated games by planted profile and archetype."),
    "explained_by_catalogue": Exhibit(
        "The share of the variance between games that each kind of fact explains, on games held "
        "out, with 95% intervals.",
        view=lambda table: table[["games"]].assign(
            **{x: estimates(table, x, "z.0%") for x in ("shape", "scale")}
        ),
    ),
    "games": Exhibit(
        "The games, from the most played down.",
        view=lambda table: table.filter(_GAME).reset_index(drop=True),
        rows=5,
    ),
    "my_games_curves": Exhibit(
        "How long the players of these games stay.",
        "Observed and fitted survival of the games that are placed among the others.",
    ),
    "my_games": Exhibit(
        "Where they stand. The percentile is the share of other games with a shorter observed "
        "median. The archetype and the similar games follow from the fitted curve.",
        columns=[
            "game",
            "players",
            "observed_median_hours",
            "percentile",
            "archetype",
            "most_similar",
        ],
        formats={"percentile": ".0f"},
    ),
    "my_games_memberships": Exhibit("Their memberships.", number_format=".0%"),
    # 04_robustness
    "rounding_by_hand": Exhibit(
        "An invented game. Of its players {first_hour:.0%} stop within the first hour, and "
        "rounding up moves them all to its end. A shape over 1 is a peak.",
        number_format=".2f",
    ),
    "readings": Exhibit(
        "The same games' fitted curves under each reading.",
        view=lambda table: table.rename(columns={"mean_ks": "mean KS"}),
        formats={"mean_shape": ".3f", "mean KS": ".3f"},
    ),
    "shapes_by_reading": Exhibit(
        "Each game's shape under another reading. Points on the dashed line are unchanged.",
        "Scatter plots of each game's shape under other readings against its recommended shape.",
    ),
    "spectrum": Exhibit(
        "The kernel's eigenvalues, down to a hundred-millionth of their absolute sum.",
        "The sizes of the kernel's positive and negative eigenvalues by rank, on a logarithmic "
        "axis.",
    ),
    "agreement": Exhibit(
        "The two changes that lead from the recommended archetypes to the published ones. The "
        "adjusted Rand index is 1 for the same groups and 0 for chance.",
        view=lambda table: table.rename(columns={"adjusted_rand_index": "adjusted Rand index"}),
        formats={"adjusted Rand index": ".2f"},
    ),
    "variance_by_k": Exhibit(
        "The share of the variance in kernel space that the archetypes explain. The line marks the "
        "number used.",
        "Explained variance rising with the number of archetypes.",
    ),
    "sensitivity_to_v": Exhibit(
        "The archetypes at other values of V, each paired with one of those at V = {p.kernel_v:g}.",
        "Each archetype's share of games and fitted median against V.",
    ),
    "peaks_by_v": Exhibit(
        "The latest peak among the archetypes of the published fits, by the paper's solver and by "
        "the recommended one; then the game with most weight in the first.",
        formats={
            "v": "g",
            "players": ",.0f",
            "weight": ".0%",
            "peak_hours": ".2f",
            "other_solver_peak_hours": ".2f",
        },
    ),
    "stability": _stability("recommended"),
    "stability_published": _stability("published"),
    "playtime_choices": Exhibit("The choices, with the report's own value first."),
    "demos": Exhibit("Where the demos fall, with the fits as published.", paper="Section III"),
}
