from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.spatial import ConvexHull
from sklearn.metrics.pairwise import rbf_kernel

from playtime_core.archetypes import KernelArchetypes, active_set, embedding, skl_kernel
from playtime_core.archetypes import products as kernel_products
from playtime_core.archetypes import projected_gradient as pgd
from playtime_core.archetypes.simplex import best_memberships, minimise_on_simplex, move_archetypes
from tests.archetypes.conftest import PROFILES, planted, steam_like
from tests.conftest import require

both_solvers = pytest.mark.parametrize("solver", ["auto", "pgd"])


def naive_rss(matrix, a, b):
    error = np.eye(len(matrix)) - a @ b
    return np.trace(error @ matrix @ error.T)


def naive_nearest_mixture(corners, target):
    """Try every face of the simplex."""
    best = None
    for size in range(1, len(corners) + 1):
        for face in combinations(corners, size):
            edges = (np.array(face)[1:] - face[0]).T
            steps = np.linalg.lstsq(edges, target - face[0])[0]
            point = face[0] + edges @ steps
            inside = (steps >= 0).all() and steps.sum() <= 1
            if inside and (
                best is None or np.hypot.reduce(point - target) < np.hypot.reduce(best - target)
            ):
                best = point
    return best


def naive_projection(point):
    shift = brentq(lambda t: np.maximum(point - t, 0).sum() - 1, point.min() - 1, point.max())
    return np.maximum(point - shift, 0)


def random_state_of_fit(seed=0, rows=9, k=3):
    rng = np.random.default_rng(seed)
    matrix = skl_kernel(*steam_like(rows, seed).to_numpy().T)
    return matrix, rng.dirichlet(np.ones(k), rows), rng.dirichlet(np.ones(rows), k)


def finite_differences(function, point):
    units = np.eye(point.size).reshape(-1, *point.shape) * 1e-5
    return np.reshape(
        [(function(point + h) - function(point - h)) / 2e-5 for h in units], point.shape
    )


def test_both_gradients_match_finite_differences():
    matrix, a, b = random_state_of_fit()
    gram, products = b @ matrix @ b.T, matrix @ b.T
    assert pgd.residual(np.trace(matrix), a, gram, products) == pytest.approx(
        naive_rss(matrix, a, b)
    )
    in_a = finite_differences(lambda a: naive_rss(matrix, a, b), a)
    in_b = finite_differences(lambda b: naive_rss(matrix, a, b), b)
    np.testing.assert_allclose(pgd.gradient_in_a(a, gram, products), in_a, atol=1e-8)
    np.testing.assert_allclose(
        pgd.gradient_in_b(b @ matrix, a.T @ a, a.T @ matrix), in_b, atol=1e-8
    )


@pytest.mark.parametrize("rate", [0, 0.01, 1, 1e4])
def test_projection_matches_root_finding(rate):
    rng = np.random.default_rng(0)
    points = np.vstack([rng.dirichlet(np.ones(7), 20), np.eye(7)])
    gradient, moved = rng.normal(size=points.shape).round(1), np.empty(points.shape)
    pgd.project_step(points, gradient, float(rate), moved)
    np.testing.assert_allclose(
        moved, [naive_projection(p) for p in points - rate * gradient], atol=1e-9
    )


@pytest.mark.parametrize("which", ["a", "b"])
def test_compiled_descent_matches_plain_projected_steps(which):
    matrix, a, b = random_state_of_fit()
    if which == "a":
        start, sides, rss = (
            a,
            (np.empty((0, 0)), b @ matrix @ b.T),
            lambda a: naive_rss(matrix, a, b),
        )
    else:
        start, sides, rss = b, (a.T @ a, matrix), lambda b: naive_rss(matrix, a, b)
    point, rate = start, 5.0
    for _ in range(6):
        gradient = finite_differences(rss, point)
        moved = np.array([naive_projection(row) for row in point - rate * gradient])
        move = moved - point
        natural = np.vdot(move, move) / np.vdot(move, finite_differences(rss, moved) - gradient)
        point, rate = (
            (moved, natural) if rss(moved) <= rss(point) else (point, min(rate / 2, natural))
        )
    assert rss(point) < rss(start)
    compiled = pgd.descend(start, finite_differences(rss, start), *sides, 5.0, 6)
    np.testing.assert_allclose(compiled, point, atol=1e-5)


@pytest.mark.parametrize(("corners", "width"), [(1, 3), (4, 6), (6, 2), (5, 1)])
@pytest.mark.parametrize("twins", [False, True])
def test_active_set_matches_trying_every_face(corners, width, twins):
    rng = np.random.default_rng(corners)
    archetypes, rows = rng.normal(size=(corners, width)), rng.normal(size=(25, width))
    if twins:
        archetypes[-1] = archetypes[0]
    gram, products = archetypes @ archetypes.T, rows @ archetypes.T
    warm = rng.dirichlet(np.ones(corners), len(rows))
    minimise_on_simplex(gram, products, warm)
    expected = [naive_nearest_mixture(archetypes, row) for row in rows]
    for found in (warm, best_memberships(gram, products)):
        np.testing.assert_allclose(found @ archetypes, expected, atol=1e-7)
        np.testing.assert_allclose(found.sum(axis=1), 1)
        assert (found >= 0).all()


def assert_no_corner_descends(found, gram, products):
    slopes = found @ gram - products
    np.testing.assert_allclose(found.sum(axis=1), 1)
    np.testing.assert_allclose((found * slopes).sum(axis=1), slopes.min(axis=1), atol=1e-7)


@pytest.mark.parametrize("width", [1, 2, 10, 200])
def test_active_set_finds_the_minimum_from_large_flat_faces(width):
    rng = np.random.default_rng(0)
    archetypes, rows = rng.normal(size=(80, width)), rng.normal(size=(50, width))
    gram, products = archetypes @ archetypes.T, rows @ archetypes.T
    found = rng.dirichlet(np.ones(80), 50)
    minimise_on_simplex(gram, products, found)
    assert_no_corner_descends(found, gram, products)


def test_active_set_finds_a_minimum_under_an_indefinite_kernel():
    matrix = skl_kernel(*steam_like(500).to_numpy().T, v=0.3)
    gram, products = matrix[:25, :25], matrix[25:, :25]
    assert np.linalg.eigvalsh(gram)[0] < -0.01
    assert_no_corner_descends(best_memberships(gram, products), gram, products)


def test_archetype_moves_match_trying_every_face_of_the_candidates():
    rng = np.random.default_rng(0)
    rows, a = rng.normal(size=(30, 3)), rng.dirichlet(np.full(3, 0.3), 30)
    b, archetypes, expected = np.eye(3, 30), rows[:3].copy(), rows[:3].copy()
    slopes = a.T @ (a @ archetypes - rows) @ rows.T
    for j in range(3):
        pool = [j, *[row for row in np.argsort(slopes[j]) if row != j][:7]]
        target = expected[j] + a[:, j] @ (rows - a @ expected) / (a[:, j] @ a[:, j])
        expected[j] = naive_nearest_mixture(rows[pool], target)
    move_archetypes(rows, a.T @ a, a.T @ rows, slopes, b, archetypes)
    np.testing.assert_allclose(archetypes, expected, atol=1e-9)
    np.testing.assert_allclose(b @ rows, expected, atol=1e-9)


def semidefinite_kernel(name):
    rng = np.random.default_rng(1)
    if name == "linear":
        points = rng.normal(size=(150, 6))
        return points @ points.T
    if name == "gaussian":
        return rbf_kernel(rng.normal(size=(150, 2)), gamma=0.3)
    values, vectors = np.linalg.eigh(skl_kernel(*steam_like(150).to_numpy().T))
    return (vectors * values.clip(0)) @ vectors.T


@pytest.mark.parametrize("name", ["linear", "gaussian", "positive part"])
@pytest.mark.parametrize("k", [3, 4, 6])
def test_both_solvers_reach_the_rss_of_spams(name, k):
    try:
        import spams
    except ImportError:
        require(False, "needs spams-bin")
    matrix = semidefinite_kernel(name)
    values, vectors = np.linalg.eigh(matrix)
    columns = np.asfortranarray((vectors * np.sqrt(values.clip(0)))[:, values > 1e-10].T)
    _, a, b = spams.archetypalAnalysis(columns, p=k, returnAB=True, stepsAS=400, numThreads=1)
    theirs = naive_rss(matrix, a.toarray().T, b.toarray().T)
    for solver in ("auto", "pgd"):
        model = KernelArchetypes(k, kernel="precomputed", solver=solver).fit(matrix)
        ours = naive_rss(matrix, model.memberships_, model.weights_)
        assert ours <= theirs * (1 + 1e-4)
        assert model.rss_ == pytest.approx(ours, rel=1e-4)


@both_solvers
def test_planted_corners_are_recovered(solver):
    rng = np.random.default_rng(0)
    corners = np.column_stack([np.arange(4), rng.normal(size=(4, 4))]) + 1e6
    truth = np.vstack([rng.dirichlet(np.ones(4), 100), np.eye(4)])
    model = KernelArchetypes(kernel="linear", solver=solver).fit(truth @ corners)
    np.testing.assert_allclose(model.weights_ @ truth @ corners, corners, rtol=0, atol=1e-3)
    np.testing.assert_allclose(model.memberships_, truth, atol=1e-3)


@both_solvers
def test_planted_profiles_are_recovered(solver):
    games, truth = planted()
    model = KernelArchetypes(solver=solver).fit(games)
    assert (model.labels_ == truth).all()
    np.testing.assert_allclose(model.weights_ @ games, PROFILES, rtol=0.1)


@both_solvers
def test_history_falls_to_the_rss_of_the_solver_s_own_kernel(solver):
    games = steam_like(120)
    model = KernelArchetypes(solver=solver, n_init=2).fit(games)
    values, vectors = np.linalg.eigh(skl_kernel(*games.to_numpy().T))
    assert values[0] < -0.1
    matrix = (vectors * (values if solver == "pgd" else values.clip(0))) @ vectors.T
    total = naive_rss(matrix, np.ones((120, 1)), np.full((1, 120), 1 / 120))
    assert model.rss_ == pytest.approx(
        naive_rss(matrix, model.memberships_, model.weights_), rel=1e-5
    )
    assert model.explained_variance_ == pytest.approx(1 - model.rss_ / total, rel=1e-5)
    assert (np.diff(model.rss_history_) <= 1e-10).all()
    assert model.rss_history_[0] > model.rss_history_[-1] == model.rss_


def test_landmarks_match_the_whole_decomposition(monkeypatch):
    games = steam_like(1_300)
    approximate = KernelArchetypes().fit(games)
    monkeypatch.setattr(embedding, "MOST_EXACT_GAMES", 1_300)
    exact = KernelArchetypes().fit(games)
    assert len(approximate.spectrum_) < len(exact.spectrum_) == 1_300
    ends = [*range(20), *range(-5, 0)]
    np.testing.assert_allclose(approximate.spectrum_[ends], exact.spectrum_[ends], atol=5e-3)
    assert approximate.discarded_share_ == pytest.approx(exact.discarded_share_, rel=1e-2)
    assert approximate.rss_ == pytest.approx(exact.rss_, rel=1e-4)
    np.testing.assert_allclose(approximate.memberships_, exact.memberships_, atol=5e-3)
    np.testing.assert_allclose(approximate.transform(games), approximate.memberships_, atol=1e-8)


def test_what_landmarks_miss_counts_as_discarded(monkeypatch):
    monkeypatch.setattr(embedding, "MOST_EXACT_GAMES", 10)
    monkeypatch.setattr(embedding, "LANDMARKS", 10)
    unrelated = [[50, 2.0**i] for i in range(40)]
    assert KernelArchetypes(2, w=1).fit(unrelated).discarded_share_ == pytest.approx(30 / 40)


def test_starts_screened_on_a_sample_reach_the_same_rss(monkeypatch, planted_model):
    monkeypatch.setattr(active_set, "MOST_SCREENED_ROWS", 50)
    sampled = KernelArchetypes().fit(planted_model.games_)
    assert sampled.rss_ == pytest.approx(planted_model.rss_, rel=1e-6)


def greatest_depth_inside(hull, archetypes):
    return -(archetypes @ hull.equations[:, :2].T + hull.equations[:, 2]).max(axis=1).min()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("spreads", [(1, 1), (1, 50)])
def test_archetypes_of_a_plane_lie_on_its_convex_hull_and_approach_it(spreads):
    points = np.random.default_rng(0).normal(size=(200, 2)) * spreads
    hull = ConvexHull(points)
    fits = [KernelArchetypes(k, kernel="linear").fit(points) for k in (3, 5, 7, len(hull.vertices))]
    assert (np.diff([fit.rss_ for fit in fits]) < 0).all()
    for fit in fits:
        assert greatest_depth_inside(hull, fit.weights_ @ points) < 1e-3
        assert (np.diff(fit.rss_history_) < 1e-8).all()
    assert ConvexHull(fits[-1].weights_ @ points).volume > 0.99 * hull.volume


def test_projected_gradient_leaves_no_archetype_inside_the_hull():
    points = np.random.default_rng(0).normal(size=(40, 2))
    model = KernelArchetypes(6, kernel="linear", solver="pgd", n_init=2).fit(points)
    assert greatest_depth_inside(ConvexHull(points), model.weights_ @ points) < 1e-3
    assert (np.diff(model.rss_history_) < 1e-8).all()


def test_single_steps_fall_from_a_random_start_to_the_solvers_minimum():
    points = np.random.default_rng(0).normal(size=(30, 2))
    history = pgd.single_steps(points @ points.T, 3, 5000, np.random.default_rng(0))
    least = KernelArchetypes(3, kernel="linear").fit(points).rss_
    assert (np.diff(history) < 1e-9).all() and history[0] > 3 * least
    assert history[-1] == pytest.approx(least, rel=0.02)


@pytest.mark.parametrize(("v", "is_factored"), [(0.1, True), (300, False)])
def test_products_are_those_of_the_matrix_whatever_its_rank(monkeypatch, v, is_factored):
    monkeypatch.setattr(kernel_products, "LEAST_ROWS", 0)
    monkeypatch.setattr(kernel_products, "MOST_RANK", 150)
    rng = np.random.default_rng(0)
    matrix = skl_kernel(rng.uniform(0.6, 1.5, 300), rng.lognormal(1, 0.7, 300), v=v)
    rows = rng.random((4, 300))
    product = kernel_products.multiplier(matrix)(rows)
    np.testing.assert_allclose(product, rows @ matrix, rtol=1e-11)
    assert np.array_equal(product, rows @ matrix) != is_factored


def test_steps_among_candidates_reach_the_minimum_of_steps_among_all(monkeypatch):
    points = np.random.default_rng(0).normal(size=(300, 2)) * [3, 1]
    model = KernelArchetypes(3, kernel="linear", solver="pgd", n_init=3)
    among_all = model.fit(points).rss_
    monkeypatch.setattr(pgd, "MOST_GAMES_IN_STEP", 100)
    monkeypatch.setattr(pgd, "CANDIDATES", 5)
    assert model.fit(points).rss_ == pytest.approx(among_all, rel=1e-5)
