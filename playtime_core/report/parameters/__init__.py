"""The one declaration of every parameter: it gives validation, help and the docs' table."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, get_args, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from playtime_core.errors import InputError
from playtime_core.report.parameters.disengagement import DisengagementParameters
from playtime_core.report.parameters.general import GeneralParameters
from playtime_core.report.parameters.playtime import PlaytimeParameters
from playtime_core.report.parameters.reading import ReadingParameters

GROUPS: dict[str, type[BaseModel]] = {
    "Data and running": GeneralParameters,
    "The playtime study": PlaytimeParameters,
    "The disengagement study": DisengagementParameters,
    "Reading your files": ReadingParameters,
}
_NOTHING = ("~", "null", "None")


class Parameters(ReadingParameters, DisengagementParameters, PlaytimeParameters, GeneralParameters):
    """Every parameter of the report."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Take `null` for no value, and `2,3,4` or `[2,3,4]` for a list."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        kinds = (annotation, *get_args(annotation))
        if isinstance(value, bool) and bool not in kinds:
            raise ValueError("true and false are not among its values")
        if value is None or (type(None) in kinds and value in _NOTHING):
            return None
        if not any(get_origin(kind) is list for kind in kinds) or isinstance(value, list | tuple):
            return value
        if not isinstance(value, str):
            return [value]
        if value.startswith("[") and value.endswith("]"):
            try:
                return yaml.load(value, Loader=yaml.BaseLoader)
            except yaml.YAMLError as error:
                raise ValueError("put quotes around each item of this list") from error
        return [item.strip() for item in value.split(",") if item.strip()]

    def changed(self) -> dict[str, Any]:
        """The values that differ from the defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)


def check_parameters(values: Mapping[str, Any]) -> Parameters:
    """Validate parameters. An error names the nearest valid name or value."""
    try:
        return Parameters.model_validate(dict(values))
    except ValidationError as error:
        problems = {str(problem["loc"][:1]): _explain(problem) for problem in error.errors()}
        raise InputError("\n".join(problems.values())) from None


def nearest(word: object, valid: Iterable[str]) -> str:
    """The valid word that is most like `word`."""
    by_lower = {option.lower(): option for option in valid}
    return by_lower[difflib.get_close_matches(str(word).lower(), by_lower, n=1, cutoff=0)[0]]


def _explain(problem: Mapping[str, Any]) -> str:
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if not problem["loc"]:
        return f"{message}."
    name, value = problem["loc"][0], problem["input"]
    if name not in Parameters.model_fields:
        return (
            f"Unknown parameter '{name}'. Did you mean '{nearest(name, Parameters.model_fields)}'?"
        )
    field = Parameters.model_fields[name]
    if problem["type"] == "literal_error":
        options = problem["ctx"]["expected"].split("'")[1::2]
        hint = f"Did you mean '{nearest(value, options)}'?"
    else:
        hint = f"Its default is {field.default!r}."
    return f"Parameter '{name}' cannot be {value!r}: {message[0].lower()}{message[1:]}. {hint}"
