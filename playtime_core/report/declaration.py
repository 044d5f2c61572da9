"""How parameters are declared and checked, and those that every study has."""

import glob
import json
import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from playtime_core.errors import InputError
from playtime_core.private_paths import located, without_user
from playtime_core.report.chapters import Sample
from playtime_core.words import nearest

_NOTHING = ("~", "null", "None")
EXCLUDED = "exclude_players"
_FILE = "a path"
File = Annotated[str | None, _FILE]


class RunParameters(BaseModel):
    """Which data to use, and how to run. A study's parameters derive from these."""

    model_config = ConfigDict(
        title="Data and running",
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )

    source: Literal["simulated", "public"] = Field(
        "simulated", description="The data to use when no file is named. Public data is downloaded."
    )
    built_in_game: str | None = Field(
        None,
        description="The simulated or public game whose log to analyse. By default a notebook "
        "takes its first, and a report has a page for each.",
    )
    sample: Sample | None = Field(
        None,
        description="The public sample of playtimes to analyse. By default a notebook takes the "
        "owners, and a report has pages for both. The reviewers are a download of 840 MB.",
    )
    size: Literal["small", "paper"] = Field(
        "small", description="How much data to simulate: a little, or as much as the papers had."
    )
    seed: int = Field(
        0, ge=0, lt=2**31, description="Seeds the simulators, samples, folds and bootstraps."
    )
    resamples: int = Field(200, ge=20, description="Bootstrap rounds behind an interval or a test.")
    all_choices: bool = Field(
        False,
        description="Judge the claims under every combination of other reasonable choices too. "
        "It takes some minutes.",
    )
    player_tables: bool = Field(
        True, description="Export tables with a row for each player. Turn it off to publish."
    )
    report_title: str | None = Field(
        None, max_length=200, description="The report's title, such as the name of your game."
    )
    workers: int = Field(0, ge=0, description="Threads to use; 0 is one for each core.")
    memory_limit: str = Field(
        "auto",
        description="The memory that aggregation may use before it spills to disk, and that pages "
        "may share when they run side by side, such as 8GB. By default, half of what the machine "
        "or its container has.",
    )
    scheduler: str | None = Field(
        None, description="The address of a Dask scheduler to send the parallel work to."
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Take a path or date as its text, `null` for no value, and `2,3` or `[2,3]` for a list."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        kinds = (annotation, *get_args(annotation))
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if isinstance(value, date):
            value = value.isoformat()
        if isinstance(value, bool) and bool not in kinds:
            raise ValueError("true and false are not among its values")
        if value is None or (type(None) in kinds and isinstance(value, str) and value in _NOTHING):
            return None
        if not any(get_origin(kind) is list for kind in kinds):
            return value
        if not isinstance(value, str):
            return value if isinstance(value, Iterable) else [value]
        if value.startswith("[") and value.endswith("]"):
            try:
                return yaml.load(value, Loader=yaml.BaseLoader)
            except yaml.YAMLError as error:
                raise ValueError("put quotes around each item of this list") from error
        return [item.strip() for item in value.split(",") if item.strip()]

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Validate parameters. An error names the nearest valid name or value."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            problems = {str(one["loc"][:1]): cls._explain(one) for one in error.errors()}
            raise InputError("\n".join(problems.values())) from None

    def check_filters(self) -> None:
        """Refuse a filter that no data of this run would obey."""

    def given(self) -> dict[str, Any]:
        """The values that were set, even if to their defaults."""
        return self.model_dump(mode="json", exclude_unset=True)

    def changed(self) -> dict[str, Any]:
        """The values that differ from the defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def changed_of(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of these that differ from the defaults."""
        values = {name: getattr(self, name) for name in names}
        fields = type(self).model_fields
        return {name: value for name, value in values.items() if value != fields[name].default}

    def limited_to(self, names: Iterable[str]) -> Self:
        """A copy in which reading any other parameter is an AttributeError."""
        copy = self.model_copy()
        for name in type(self).model_fields.keys() - set(names):
            del copy.__dict__[name]
        return copy

    @classmethod
    def path_names(cls) -> list[str]:
        """The parameters that are paths."""
        return [name for name, field in cls.model_fields.items() if _FILE in field.metadata]

    def files(self) -> dict[str, str]:
        """The values that are paths."""
        return {name: path for name, path in self.changed().items() if name in self.path_names()}

    def excluded(self) -> list[str]:
        """The ids of the players to set aside, and any files of them."""
        return getattr(self, EXCLUDED, [])

    def all_paths(self) -> list[str]:
        """The `files`, and those of excluded players."""
        if not self.excluded():
            return list(self.files().values())
        from playtime_core.reading.excluded_players import is_file  # It is slow to load.

        return [*self.files().values(), *filter(is_file, self.excluded())]

    def for_sharing(self) -> Self:
        """The same with no user's name in a path, and a checksum for the ids of any players."""
        shared: dict[str, Any] = {name: without_user(path) for name, path in self.files().items()}
        if excluded := self.excluded():
            from playtime_core.reading.excluded_players import without_ids  # It is slow to load.

            shared[EXCLUDED] = list(map(without_user, without_ids(excluded)))
        return self.model_copy(update=shared)

    def for_running(self) -> Self:
        """What `for_sharing` was made from, as far as this machine's files show."""
        found: dict[str, Any] = {name: located(name, path) for name, path in self.files().items()}
        if excluded := self.excluded():
            found[EXCLUDED] = [located(EXCLUDED, item) for item in excluded]
        return self.model_copy(update=found)

    def from_folder(self, folder: Path) -> Self:
        """The same, with the paths that led from `folder` leading from the current one."""
        moved: dict[str, Any] = {name: _joined(folder, path) for name, path in self.files().items()}
        if excluded := self.excluded():
            from playtime_core.reading.excluded_players import is_file  # It is slow to load.

            paths = {item: _joined(folder, item) for item in excluded}
            moved[EXCLUDED] = [paths[item] if is_file(paths[item]) else item for item in excluded]
        return self.model_copy(update=moved)

    def for_readers(self) -> dict[str, Any]:
        """The changed values as a page gives them: a file's name, but not the folders above it."""
        shared = self.for_sharing()
        values = shared.changed() | {name: Path(path).name for name, path in shared.files().items()}
        if excluded := shared.excluded():
            values[EXCLUDED] = [Path(item).name for item in excluded]
        return values

    @classmethod
    def by_group(cls) -> dict[str, list[tuple[str, str, str]]]:
        """Each parameter's name, default and meaning, under the title of its declaring class."""
        groups: dict[str, list[tuple[str, str, str]]] = {}
        declaring = [base for base in reversed(cls.__mro__) if issubclass(base, RunParameters)]
        for name, field in cls.model_fields.items():
            home = next(base for base in declaring if name in base.model_fields)
            row = (name, json.dumps(field.default), _meaning(field))
            groups.setdefault(str(home.model_config["title"]), []).append(row)
        return groups

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if not problem["loc"]:
            return f"{message}."
        name, value = problem["loc"][0], problem["input"]
        if name not in cls.model_fields:
            return f"Unknown parameter '{name}'. Did you mean '{nearest(name, cls.model_fields)}'?"
        if problem["type"] == "literal_error":
            options = problem["ctx"]["expected"].split("'")[1::2]
            hint = f"Did you mean '{nearest(value, options)}'?"
        else:
            hint = f"Its default is {cls.model_fields[name].default!r}."
        return f"Parameter '{name}' cannot be {value!r}: {message[0].lower()}{message[1:]}. {hint}"


def _joined(folder: Path, path: str) -> str:
    """In a pattern, the folder's own brackets and stars must not count."""
    if path.startswith("~") or Path(path).is_absolute() or folder == Path():
        return path
    whole = os.path.normpath(folder / path)
    if glob.escape(path) != path and not Path(whole).exists():
        return os.path.normpath(Path(glob.escape(str(folder)), path))
    return whole


def _meaning(field: FieldInfo) -> str:
    kinds = (field.annotation, *get_args(field.annotation))
    words = [
        f'"{word}"' for kind in kinds if get_origin(kind) is Literal for word in get_args(kind)
    ]
    return f"{field.description}" + (f" One of {', '.join(words)}." if words else "")
