"""What the check says to answers of every kind."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError
from playtime_core.course import check
from playtime_core.course.exercises import EXERCISES


@pytest.fixture
def said(capsys):
    def say(name, answer, **variables):
        check(name, answer, **variables)
        return capsys.readouterr().out.removeprefix(f"{name}: ").strip()

    return say


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("roc_area", 0.917),
        ("roc_area", np.array([11 / 12])),
        ("on_day_2", (2, 3.0)),
        ("on_day_2", pd.Series([2, 3], index=["retained", "players"])),
        ("projected", [0.7, 0.3, 0]),
        ("my_quartiles", lambda totals: 1 + 4 * (totals[:, None] > totals).sum(1) // len(totals)),
    ],
)
def test_a_right_answer_passes_in_any_container(said, name, answer):
    assert said(name, answer) == "right."


def test_words_pass_in_any_case_and_a_set_in_any_order(said):
    letters = sorted(EXERCISES["relabelled"].expected(), reverse=True)
    assert said("relabelled", [f" {letter.lower()}" for letter in letters]) == "right."
    assert "Hint" in said("relabelled", [*letters, "H"]) and "Hint" in said("relabelled", [])


@pytest.mark.parametrize(
    "answer", [None, "", "0.917", [], {}, True, [1, 2], [[1], []], print, 91.7]
)
def test_an_answer_of_another_kind_is_told_the_form(said, answer):
    assert said("roc_area", answer) == "not yet. Give a number from 0 to 1."


@pytest.mark.parametrize("answer", [np.nan, 0, 0.925])
def test_a_wrong_number_gets_the_hint(said, answer):
    assert said("roc_area", answer).startswith("not yet. Hint")


def test_a_count_must_be_exact(said):
    assert "Hint" in said("minutes_at_two_hours", 126)


def test_a_number_rounded_to_two_digits_is_asked_for_more(said):
    assert said("left_if_steady", 0.19) == "not yet. That is close: give three digits or more."
    assert "Hint" in said("left_if_steady", 0.189)


def test_a_function_is_told_its_failing_input_or_its_error(said):
    assert "It fails with alpha=0.7, beta=3.8, nights=12, for which it gives 1." in said(
        "my_survival", lambda *_: 1
    )
    assert "raises ZeroDivisionError" in said("my_survival", lambda *_: 1 / 0)
    assert "should return a share" in said("my_survival", lambda *_: None)
    assert "a function of alpha, beta, nights" in said("my_survival", 0.5)


def test_a_function_that_changes_its_input_spoils_no_later_check(said):
    for _ in range(2):
        assert "[0.2, 0.1, 0.1]" in said("my_projection", lambda step: step.fill(0) or step)


def test_a_page_variable_that_was_overwritten_is_named(said):
    assert "needs pooled" in said("share_under_mean", 0.5, pooled="mine")


def test_an_unknown_exercise_is_refused():
    with pytest.raises(InputError, match="no exercise 'roc'"):
        check("roc", 1)


@pytest.mark.parametrize(
    "name", [name for name, one in EXERCISES.items() if not one.cases and not one.variables]
)
def test_no_hint_holds_the_answer(name):
    exercise = EXERCISES[name]
    numbers = [one for one in np.ravel(exercise.expected()) if isinstance(one, np.number)]
    words = f"{exercise.form} {exercise.hint}".replace("from 0 to 1", "").replace("day 2", "")
    told = {word.strip(".,;:%") for word in words.split()}
    spelt = {f"{one:.{digits}g}" for one in numbers for digits in (2, 3)}
    assert not told & spelt
