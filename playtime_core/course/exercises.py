"""What an exercise expects, and the check of an answer. No message holds the right one."""

import inspect
from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from playtime_core.errors import InputError

TOLERANCE = 0.005  # Relative, so that three digits are enough. A count must be exact.
_BLANK = "Put your answer in place of the three dots."


@dataclass(frozen=True)
class Exercise:
    """`expected` gives the answer from the notebook's variables that its arguments name.

    With `cases`, the answer is a function, which must agree with `expected` on each of them.
    """

    expected: Callable[..., Any]
    form: str
    hint: str
    cases: Sequence[tuple]

    @property
    def arguments(self) -> list[str]:
        return list(inspect.signature(self.expected).parameters)

    @property
    def variables(self) -> list[str]:
        """Those of the notebook that the answer depends on."""
        return [] if self.cases else self.arguments

    def fault(self, answer: object, variables: dict[str, Any]) -> str:
        """What to tell the student, or "" if the answer is right."""
        if answer is ...:
            return _BLANK
        if self.cases:
            return self._fault_of_function(answer)
        try:
            expected = self.expected(**variables)
        except Exception:
            return f"The check needs {' and '.join(variables)} from a whole run of the cells above."
        return self._difference(answer, expected)

    def _fault_of_function(self, answer: object) -> str:
        if not callable(answer):
            return f"It should be a function of {', '.join(self.arguments)}."
        for case in self.cases:
            given = ", ".join(map("{}={!r}".format, self.arguments, case))
            try:
                result = answer(*deepcopy(case))
            except Exception as error:
                return f"With {given}, it raises {type(error).__name__}: {error}"
            if result is ...:
                return _BLANK
            if result is None:
                return f"It should return {self.form}."
            if difference := self._difference(result, self.expected(*case)):
                return f"It fails with {given}, for which it gives {result}. {difference}"
        return ""

    def _difference(self, answer: object, expected: Any) -> str:
        try:
            if _agrees(answer, expected):
                return ""
        except Exception:  # An answer can be any object at all.
            return f"Give {self.form}."
        if np.asarray(expected).dtype.kind == "f":
            numbers = np.asarray(answer, dtype=float).ravel()
            if np.allclose(numbers, [float(f"{one:.2g}") for one in np.ravel(expected)]):
                return "That is close: give three digits or more."
            if "from 0 to 1" in self.form and (numbers > 1).any():
                return f"Give {self.form}."
        return f"Hint: {self.hint}"


EXERCISES: dict[str, Exercise] = {}


def exercise(form: str, hint: str, cases: Sequence[tuple] = ()) -> Callable[[Callable], Callable]:
    """Declare an exercise. The function's name is that of the answer, and its solution's tag."""

    def declare(expected: Callable) -> Callable:
        EXERCISES[expected.__name__] = Exercise(expected, form, hint, cases)
        return expected

    return declare


def check(name: str, answer: object, /, **variables: Any) -> None:
    """Print whether `answer` is right for the exercise `name`, or else a hint."""
    if name not in EXERCISES:
        raise InputError(f"There is no exercise {name!r}. Take a fresh student's copy.")
    fault = EXERCISES[name].fault(answer, variables)
    print(f"{name}: not yet. {fault}" if fault else f"{name}: right.")


def _agrees(answer: Any, expected: Any) -> bool:
    """Raises if the answer is not even of the right kind."""
    if isinstance(expected, set):
        if not isinstance(answer, Collection):
            raise TypeError
        return set(_words(list(answer))) == set(_words(list(expected)))
    given, wanted = (np.asarray(one, dtype=object).ravel() for one in (answer, expected))
    if len(given) != len(wanted):
        raise ValueError
    if isinstance(wanted[0], str):
        return _words(given) == _words(wanted)
    if any(isinstance(one, str | bytes | bool | np.bool_ | None) for one in given):
        raise TypeError
    tolerance = 0 if np.asarray(expected).dtype.kind in "iu" else TOLERANCE
    return np.allclose(given.astype(float), wanted.astype(float), rtol=tolerance, atol=1e-6)


def _words(texts: Collection) -> list[str]:
    return [str.casefold(text).strip() for text in texts]
