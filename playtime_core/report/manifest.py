"""The manifest of a run, and the parameter files that start one."""

import json
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from playtime_core.cache import DECISIVE_PACKAGES
from playtime_core.errors import InputError
from playtime_core.report.declaration import RunParameters

FORMAT = 2
MANIFEST = "manifest.json"
_VERSIONED = [name for name in DECISIVE_PACKAGES if name != "pyarrow"]


def describe_run(
    studies: Sequence[str],
    parameters: RunParameters,
    inputs: list[dict[str, str]],
    private: list[str],
) -> dict[str, Any]:
    """What is needed to repeat a run, and which of its files hold players' ids."""
    return {
        "manifest_format": FORMAT,
        "studies": list(studies),
        "parameters": parameters.for_sharing().model_dump(mode="json"),
        "inputs": inputs,
        "versions": {"python": platform.python_version()}
        | {package: version(package) for package in ("playtime-core", *_VERSIONED)},
        "private": private,
    }


def differing_parts(earlier: dict[str, Any], run: dict[str, Any]) -> list[str]:
    """Which of its "inputs" and "versions" a run does not share with an earlier manifest."""

    def contents(one: dict[str, Any]) -> list[str]:
        return sorted(file["sha256"] for file in one.get("inputs", run["inputs"]))

    same = {
        "inputs": contents(earlier) == contents(run),
        "versions": earlier.get("versions", run["versions"]) == run["versions"],
    }
    return [part for part in same if not same[part]]


def read_run(path: Path) -> dict[str, Any]:
    """Read a manifest, or a YAML or JSON file of parameters as a manifest that has only those.

    YAML values are taken as text and typed by the declaration, so that `007` and `no` survive.
    """
    try:
        saved = path.read_bytes()
        content = json.loads(saved) if path.suffix == ".json" else yaml.load(saved, _TextLoader)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path} must be YAML or JSON, saved as UTF-8: {error}") from error
    content = {} if content is None else content
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold lines such as `n_archetypes: 5`.")
    if "manifest_format" not in content:
        return {"parameters": content}
    if str(content["manifest_format"]) not in ("1", str(FORMAT)):
        raise InputError(f"{path} was written by a later playtime-core. Upgrade to open it.")
    if "compared" in content:
        raise InputError(
            f"{path} belongs to a comparison. Use one of the reports that it compares."
        )
    return content


class _TextLoader(yaml.BaseLoader):
    """Tells a blank value from "", and refuses a name that is given twice."""

    def construct_scalar(self, node: yaml.ScalarNode) -> Any:
        left_blank = node.value == "" and not node.style
        return None if left_blank else super().construct_scalar(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        names = [key.value for key, _ in node.value]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"'{repeated[0]}' is set twice. Keep one.")
        return super().construct_mapping(node, deep)
