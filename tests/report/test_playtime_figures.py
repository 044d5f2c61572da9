"""What is drawn equals the table that is exported. nbval ignores images; these tests do not."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from playtime_core.figures import archetypes, curves, fits, playtimes, stability
from playtime_core.figures.style import PALETTE, styled

LONG_NAME = "$5 a go: The Definitive $pecial Edition of a Very Long Name_With^Marks"


def table(groups=None, **ranges):
    """Twelve ascending rows of each column, once for each group."""
    rng = np.random.default_rng(0)
    ((label, names),) = (groups or {"group": [""]}).items()
    parts = [
        pd.DataFrame(
            {name: np.sort(rng.uniform(*span, 12)) for name, span in ranges.items()}
        ).assign(**{label: group})
        for group in names
    ]
    return pd.concat(parts, ignore_index=True)


def drawn(figure):
    """Every line and cloud of points, as an array of (x, y)."""
    lines = [line.get_xydata() for axes in figure.axes for line in axes.lines]
    return lines + [
        np.asarray(dots.get_offsets()) for axes in figure.axes for dots in axes.collections
    ]


def shows(figure, points):
    return any(xy.shape == points.shape and np.allclose(xy, points) for xy in drawn(figure))


H, SHARE = (1, 90), (0.01, 1)
GAMES = {"game": [LONG_NAME, "b", "c", "d"]}
READINGS = {"reading": ["as published", "recommended"]}
KINDS = {"archetype": ["Short, fading", "Long, peaked"]}
CASES = [
    (playtimes.draw_audiences, table(players=H, games=H), {"min_players": 25}),
    (
        playtimes.draw_concentration,
        table(hours=H, share_of_playtimes=SHARE, share_of_hours=SHARE),
        {},
    ),
    (curves.draw_histograms, table(GAMES, hour=H, published=SHARE, recommended=SHARE), {}),
    (curves.draw_survival, table(GAMES, hours=H, kaplan_meier=SHARE, fitted_survival=SHARE), {}),
    (curves.draw_hazards, table(GAMES, hours=H, observed_hazard=SHARE, fitted_hazard=SHARE), {}),
    (curves.draw_probability_plots, table(GAMES, hours=H, observed=SHARE, fitted=SHARE), {}),
    (fits.draw_parameter_space, table(READINGS, scale_hours=H, shape=SHARE), {}),
    (fits.draw_shapes_compared, table(READINGS, reference_shape=H, shape=H), {"reference": "x"}),
    (archetypes.draw_convergence, table(iteration=H, rss=H), {}),
    (archetypes.draw_archetype_curves, table(KINDS, hours=H, density=SHARE, survival=SHARE), {}),
    (archetypes.draw_variance_by_k, table(n_archetypes=H, explained_variance=SHARE), {"chosen": 4}),
    (
        stability.draw_sensitivity,
        table(KINDS, v=H, share=SHARE, median_hours=H),
        {"names": KINDS["archetype"]},
    ),
]


@pytest.mark.parametrize(
    ("draw", "data", "options"), CASES, ids=[case[0].__name__ for case in CASES]
)
def test_each_column_is_drawn_as_it_is_and_nothing_is_clipped(draw, data, options):
    x, *ys, group = data.columns
    figure = draw(data.assign(observed_share=0.1), **options)
    for _, rows in data.groupby(group):
        for y in ys:
            assert shows(figure, rows[[x, y]].to_numpy())
            assert not shows(figure, rows[[x, y]].to_numpy() * [1, 2])
    with styled():
        figure.draw_without_rendering()
        inked = figure.get_tightbbox()
    assert (inked.min >= -0.01).all() and (inked.max <= figure.get_size_inches() + 0.01).all()


def test_histogram_bars_are_the_observed_shares():
    data = pd.DataFrame({"game": "g", "hour": [1, 2, 3], "observed_share": [0.5, 0.3, 0.1]})
    (axes,) = curves.draw_histograms(data.assign(published=0.1, recommended=0.2)).axes
    bars = [(bar.get_center()[0], bar.get_height()) for bar in axes.patches]
    assert np.allclose(bars, data[["hour", "observed_share"]])


def test_family_bars_are_the_shares():
    data = pd.DataFrame({"resolution": "r", "family": ["a", "b"], "share": [0.7, 0.3]})
    assert [bar.get_width() for bar in fits.draw_best_families(data).axes[0].patches] == [0.7, 0.3]


def test_ks_curves_step_at_each_game():
    data = pd.DataFrame({"reading": "recommended", "ks": [0.3, 0.1]})
    line = fits.draw_ks(data, published_mean=0.15).axes[0].lines[0]
    assert line.get_xydata()[1:].tolist() == [[0.1, 0.5], [0.3, 1]]


def test_the_spectrum_ranks_each_sign_apart():
    data = pd.DataFrame({"eigenvalue": [9, 2, -0.5, -3], "part": ["kept"] * 2 + ["negative"] * 2})
    figure = stability.draw_spectrum(data)
    assert shows(figure, np.array([[1, 9], [2, 2]])) and shows(figure, np.array([[1, 3], [2, 0.5]]))


def test_hulls_show_the_points_and_the_corners():
    points, corners = (
        table(x=H, y=H).assign(kind="point"),
        pd.DataFrame({"x": [0, 1], "y": [0, 2]}),
    )
    figure = archetypes.draw_hulls(pd.concat([points, corners.assign(kind="archetype", k=2)]))
    assert shows(figure, points[["x", "y"]].to_numpy()) and shows(figure, corners.to_numpy())


def test_the_simplex_puts_pure_games_at_the_corners_in_the_archetypes_colours():
    names = ["a", "b", "c"]
    data = pd.DataFrame([*np.eye(3)[::-1], [1 / 3] * 3], columns=names).assign(
        archetype=list("cbaa")
    )
    (axes,) = archetypes.draw_simplex(data, names=names).axes
    dots = axes.collections[0]
    assert np.allclose(dots.get_offsets(), [*axes.patches[0].get_xy()[2::-1], [0, 0]])
    assert [to_hex(colour).upper() for colour in dots.get_facecolors()[2::-1]] == list(PALETTE[:3])
