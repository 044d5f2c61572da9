"""The `playtime` command."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from playtime_core.errors import InputError
from playtime_core.report.building import build_report, choose_studies
from playtime_core.report.contents import CHAPTERS
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.manifest import read_run
from playtime_core.report.parameters import check_parameters
from playtime_core.report.parameters.listing import as_help
from playtime_core.report.running import NotebookError

app = typer.Typer(
    help="A reproducible report on how people play games and stop playing.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class Study(StrEnum):
    PLAYTIME = "playtime"
    DISENGAGEMENT = "disengagement"


@app.command(epilog=as_help())
def report(
    study: Annotated[Study | None, typer.Argument(help="Run one study alone.")] = None,
    playtime: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your playtimes: a file, folder or glob.")
    ] = None,
    events: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your event log: a file, folder or glob.")
    ] = None,
    params: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Parameters in YAML, or a manifest.json.")
    ] = None,
    pairs: Annotated[
        list[str] | None,
        typer.Option(
            "-p",
            "--parameter",
            metavar="NAME VALUE",
            click_type=(str, str),
            help="Set one parameter, over --params. Repeat as needed.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report's folder.")] = Path("report"),
    notebooks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Run your edited copies of the notebooks.")
    ] = None,
) -> None:
    """Run the notebooks and write the report. With no file named, the data is simulated."""
    with _short_errors():
        earlier = read_run(params) if params else {"parameters": {}}
        files = {"playtime_file": playtime, "events_file": events}
        files = {name: path for name, path in files.items() if path is not None}
        if "" in files.values():
            raise InputError("The name of an input file is empty.")
        given = dict(pairs or []) | files  # type: ignore[arg-type]
        parameters = check_parameters(earlier["parameters"] | given)
        asked = [study.value] if study else [] if files else earlier.get("studies", [])
        run = build_report(
            choose_studies(parameters, asked),
            parameters,
            out=out,
            notebooks=notebooks or NOTEBOOKS,
            announce=typer.echo,
        )
    for part in ("inputs", "versions"):
        if run[part] != earlier.get(part, run[part]):
            typer.echo(f"Note: this run's {part} differ from those in {params}.", err=True)
    typer.echo(f"Done. Open {out / 'index.html'}")


@app.command("notebooks")
def copy_notebooks(
    folder: Annotated[Path, typer.Argument(help="Where to put them.")] = Path("my-notebooks"),
) -> None:
    """Copy the notebooks into a folder, to edit and run. No file is overwritten."""
    names = [f"{notebook}.ipynb" for notebook in CHAPTERS]
    with _short_errors():
        if taken := [folder / name for name in names if (folder / name).exists()]:
            raise InputError(f"{taken[0]} exists already. Choose another folder.")
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(NOTEBOOKS / name, folder / name)
    typer.echo(f'Copied {len(names)} notebooks. Open them with: jupyter lab "{folder}"')


@contextmanager
def _short_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, NotebookError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
