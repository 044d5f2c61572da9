"""Find players' ids in any text, and tell them from ordinary words and numbers."""

import os
import pickle
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from playtime_core.errors import InputError

IDS_FILE = "PLAYTIME_IDS"  # Set in a report's kernels, to a pickle of the `PlayerIds` to hide.
MASK = "[id]"
# Lengths, in characters.
SHORTEST = 3
NUMBER_IN_A_NAME = 6  # A number that is joined to a word, as in gift_from_123456.
LONG = 10  # From here on an id is found within a word too, and no count has so many digits.
LONG_PART = 16  # The start of an id that has been cut short.

_NUMBERED_MASK = re.compile(r"\[id \d+\]")
_TOKEN = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ONLY_WORDS = re.compile(r"(?:[^\W\d]|[ .'-])+")
_JOINED_BEFORE = re.compile(r"[^\W\d](?:[_:/-]| / )\Z")
_JOINED_AFTER = re.compile(r"_[^\W\d]")
_CONTROL = re.compile(r"(?:\x1b\[[\d;]*m|\\[nrt])\Z")  # A colour's code, or a printed line break.
_ESCAPING = re.compile(r"\\([^\w\s]|_)")  # As Markdown and `repr` write a mark.
_IN_A_NUMBER = re.compile(r"(?<=\d)(?=\d)")
_IN_A_DECIMAL = re.compile(r"(?<=\d\.)(?=\d)|(?<=\d)(?=\.0*[1-9])")


class Found(NamedTuple):
    """Where an id stands in a text. Its `key` is the same however it is written."""

    start: int
    end: int
    key: str


@dataclass(frozen=True)
class PlayerIds:
    """Some ids, and the `ordinary` words that are left alone even if a player is so called.

    The words of this package's own text are ordinary too. Case is ignored, and in a long id so is
    the difference between a space and an underscore, since headings change both.
    """

    ids: Sequence[str] = field(default=(), repr=False)
    ordinary: Set[str] = field(default=frozenset(), repr=False)

    def __reduce__(self) -> tuple[type, tuple]:
        """Without the tables that searching has made."""
        return PlayerIds, (self.ids, self.ordinary)

    def find(self, text: str) -> Iterator[Found]:
        """Each id in the text, from left to right."""
        if "\\" not in text:
            yield from self._find(text)
            return
        dropped = {escape.start() for escape in _ESCAPING.finditer(text)}
        places = [place for place in range(len(text)) if place not in dropped]
        for start, end, key in self._find(_ESCAPING.sub(r"\1", text)):
            yield Found(places[start], places[end - 1] + 1, key)

    def are_in(self, text: str) -> bool:
        return any(self.find(text))

    def mask(self, text: str, numbers: dict[str, int] | None = None) -> str:
        """Put MASK for each id. With `numbers`, which is added to, each has its own: [id 1]."""
        pieces, done = [], 0
        for start, end, key in self.find(text):
            number = None if numbers is None else numbers.setdefault(key, len(numbers) + 1)
            pieces += [text[done:start], f"[id {number}]" if number else MASK]
            done = end
        return "".join([*pieces, text[done:]])

    def _find(self, text: str) -> Iterator[Found]:
        lower = _lower(text)
        spaced = lower.replace("_", " ")
        starts = {*self._short.starts_in(lower), *self._long.starts_in(spaced)}
        done = 0
        for start in sorted(starts):
            if start < done:
                continue
            keys = [*self._long.at(spaced, start), *self._short.at(lower, start)]
            key = next((key for key in keys if self._is_meant(key, text, start)), "")
            if key := key or self._cut_short(spaced, start):
                done = start + len(key)
                yield Found(start, done, key)

    def _cut_short(self, spaced: str, start: int) -> str:
        """The first part of an id, where a table or a message had no room for the rest."""
        part = self._long.longest_part(spaced, start)
        is_cut = len(part) >= LONG_PART and not spaced[start + len(part) :][:1].isalnum()
        return part if is_cut and not (_is_number(part) or self._is_ordinary(part)) else ""

    def _is_meant(self, key: str, text: str, start: int) -> bool:
        """Whether these characters are the id, and not a word, a number or a part of one."""
        end = start + len(key)
        ends = (start, end)
        if any(_IN_A_NUMBER.match(text, place) for place in ends):
            return False
        is_in_decimal = any(_IN_A_DECIMAL.match(text, place) for place in ends)
        stands_alone = not is_in_decimal and all(_is_edge(text, place) for place in ends)
        if _is_number(key):
            if (digits := sum(map(str.isdigit, key))) >= LONG:
                return not is_in_decimal
            before = _JOINED_BEFORE.search(text, max(start - 4, 0), start)
            is_joined = bool(before or _JOINED_AFTER.match(text, end))
            return digits >= NUMBER_IN_A_NAME and stands_alone and is_joined
        may_be_part = len(key) >= LONG and not _ONLY_WORDS.fullmatch(key)
        return (stands_alone or may_be_part) and not self._is_ordinary(key)

    def _is_ordinary(self, key: str) -> bool:
        words = _TOKEN.findall(key) if _ONLY_WORDS.fullmatch(key) else [key]
        return all(map(self._is_known, words))

    def _is_known(self, word: str) -> bool:
        if word.upper() == word.lower():  # Such a script may put no spaces between its words.
            return any(word in longer for longer in self.ordinary)
        return word in self.ordinary or word in _own_words()

    @cached_property
    def _keys(self) -> Sequence[str]:
        """In lower case. Most logs' ids are so already, and then need no second copy."""
        lower = _lower(joined := "\0".join(self.ids))
        return self.ids if lower == joined else lower.split("\0")

    @cached_property
    def _short(self) -> "_Keys":
        return _Keys([key for key in self._keys if SHORTEST <= len(key) < LONG], SHORTEST)

    @cached_property
    def _long(self) -> "_Keys":
        return _Keys([key.replace("_", " ") for key in self._keys if len(key) >= LONG], LONG)


class _Keys:
    """Texts to search for. Their first letters find them, so a million take no longer than one."""

    def __init__(self, keys: list[str], head_length: int) -> None:
        self._keys, self._head_length = set(keys), head_length
        self._heads = {key[:head_length] for key in keys}
        self._lengths = sorted(set(map(len, keys)), reverse=True)

    def starts_in(self, text: str) -> list[int]:
        heads, length = self._heads, self._head_length
        places = range(len(text) - length + 1 if heads else 0)
        return [place for place in places if text[place : place + length] in heads]

    def at(self, text: str, start: int) -> list[str]:
        """Those that begin here, the longest first."""
        if text[start : start + self._head_length] not in self._heads:
            return []
        pieces = (text[start : start + length] for length in self._lengths)
        return [piece for piece in pieces if piece in self._keys]

    def longest_part(self, text: str, start: int) -> str:
        """The most that the text from here has in common with the start of any of them."""
        if text[start : start + self._head_length] not in self._heads:
            return ""
        rest = text[start : start + self._lengths[0]]
        place = bisect_left(self._in_order, rest)
        neighbours = self._in_order[max(place - 1, 0) : place + 1]
        parts = [commonprefix([rest, key]) for key in neighbours]  # noqa: RUF071 (they are no paths)
        return max(parts, key=len)

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self._keys)


def words_in(texts: Iterable[str]) -> set[str]:
    """Their words, in lower case. Those with a digit are left out, as they may be ids."""
    return {token for token in tokens_in(texts) if token.isalpha()}


def tokens_in(texts: Iterable[str]) -> set[str]:
    """Their runs of letters and digits, in lower case, and the parts of one such as levelStart."""
    tokens = " ".join(set(_TOKEN.findall(" ".join(texts))))
    return set(_lower(f"{tokens} {_HUMP.sub(' ', tokens)}").split())


def hide(text: str) -> str:
    """In a report's kernel, the text with its ids masked. Anywhere else, the text as it is."""
    path = os.environ.get(IDS_FILE)
    return _loaded(path).mask(text) if path else text


def refuse_masks(options: Mapping[str, object]) -> None:
    """An option that lost an id in a manifest or a model would now match nothing, in silence."""
    for name, value in options.items():
        if _NUMBERED_MASK.search(str(value)):
            raise InputError(
                f"{name} is {value!r}: it held a player's id, which a report does not keep. "
                f"Give it again, with -p {name} VALUE."
            )


@lru_cache(1)
def _loaded(path: str) -> PlayerIds:
    return pickle.loads(Path(path).read_bytes())


@cache
def _own_words() -> set[str]:
    package = Path(__file__).parent
    patterns = ("*.py", "*.j2", "*.css", "*.js", "published/*.csv")
    texts = [path.read_text("utf-8") for pattern in patterns for path in package.rglob(pattern)]
    return tokens_in(texts)


def _lower(text: str) -> str:
    """Each letter keeps its place, and its neighbours have no bearing on it."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _is_number(key: str) -> bool:
    return not any(map(str.isalpha, key))


def _is_edge(text: str, place: int) -> bool:
    """Whether a word may begin or end here."""
    if place in (0, len(text)) or _HUMP.match(text, place):
        return True
    sides = text[place - 1 : place + 1]
    if all(letter.isdigit() or letter.upper() != letter.lower() for letter in sides):
        return bool(_CONTROL.search(text, max(place - 20, 0), place))
    return True
