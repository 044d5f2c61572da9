"""The `playtime` command. It uses Click, as Typer has no repeated option of two values."""

import io
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from playtime_core.errors import InputError, NotebookError
from playtime_core.report.locations import NOTEBOOKS, bundled_notebooks
from playtime_core.report.notebook_files import read_notebook, write_notebook
from playtime_core.studies import OUTLINE, STUDIES, Parameters

_PRIVATE = "Private: {} holds players' ids. Do not hand it on with the report."
_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
_USUAL = [
    "source", "period", "timezone", "new_from", "retention_days", "group", "randomised",
    "report_title", "player_tables", "n_archetypes", "my_games", "memory_limit",
]  # fmt: skip


class _WithParameters(click.Command):
    """Lists the parameters that most people need after the options."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = {row[0]: row for group in Parameters.by_group().values() for row in group}
        _write_parameters(formatter, "The usual parameters, for -p", [rows[n] for n in _USUAL])
        formatter.write_paragraph()
        formatter.write_text(
            f"`playtime parameters` lists all {len(rows)}, with those that name a file's columns."
        )


def _write_parameters(formatter: click.HelpFormatter, title: str, rows: list) -> None:
    with formatter.section(title):
        formatter.write_dl([(name, f"{text} [{default}]") for name, default, text in rows])


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        """Leave a glob to the readers: on Windows, Click would make many arguments of it."""
        if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe's encoding may lack a name's letters.
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **{"windows_expand_args": False, **options})


_pairs = click.option(
    "-p",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set one parameter. Repeat as needed.",
)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="playtime-core")
def app() -> None:
    """A reproducible report on how people play games and stop playing."""
    with suppress(ValueError):  # Only the main thread has signals.
        for ending in _ENDINGS:
            if signal.getsignal(ending) != signal.SIG_IGN:  # As under nohup.
                signal.signal(ending, signal.default_int_handler)  # Tidy up as after Ctrl-C.


@app.command(cls=_WithParameters)
@click.argument("studies", metavar=f"[{'|'.join(STUDIES)}]...", nargs=-1)
@click.option("--playtime", metavar="FILE", help="Your playtimes: a file, folder or glob.")
@click.option("--events", metavar="FILE", help="Your event log: a file, folder or glob.")
@click.option("--players", metavar="FILE", help="Your table of players, to compare its groups.")
@click.option("--params", type=Path, metavar="FILE", help="Parameters in YAML, or a manifest.json.")
@_pairs
@click.option("--out", type=Path, default="report", metavar="DIR", help="The folder [report].")
@click.option("--notebooks", type=Path, metavar="DIR", help="Run your own folder of notebooks.")
@click.option(
    "--sweep",
    "sweeps",
    nargs=2,
    multiple=True,
    metavar="NAME VALUES",
    help="Build a report for each value, as in 3,4,5, and a page that compares them.",
)
@click.option("--fresh", is_flag=True, help="Reuse nothing from earlier runs.")
def report(
    *,
    studies: tuple[str, ...],
    playtime: str | None,
    events: str | None,
    players: str | None,
    params: Path | None,
    pairs: tuple[tuple[str, str], ...],
    out: Path,
    notebooks: Path | None,
    sweeps: tuple[tuple[str, str], ...],
    fresh: bool,
) -> None:
    """Run the notebooks and write the report. With no file named, the data is simulated."""
    # jsonschema would spend seconds on a grammar of web addresses, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from playtime_core import cache  # Only now, so that the help comes at once.
    from playtime_core.report.manifest import differing_parts, read_run
    from playtime_core.report.run.edition import build_report
    from playtime_core.report.run.edits import own_parameters
    from playtime_core.report.run.pool import Pool

    with _short_errors(), cache.afresh() if fresh else nullcontext(), Pool() as kernels:
        earlier = read_run(params) if params else {"parameters": {}}
        named = {"playtime_file": playtime, "events_file": events, "players_file": players}
        files = {name: path for name, path in named.items() if path is not None}
        outline = OUTLINE.at(notebooks) if notebooks else OUTLINE
        values = earlier["parameters"] | earlier.get("own_parameters", {}) | dict(pairs) | files
        others = own_parameters(outline, values)
        values = {name: value for name, value in values.items() if name not in others}
        asked = list(dict.fromkeys(studies)) or ([] if files else earlier.get("studies", []))
        private: list[Path] = []

        def build(parameters: Parameters, out: Path, top: Path = out) -> dict[str, Any]:
            run = build_report(
                outline,
                asked,
                parameters,
                out=out,
                announce=click.echo,
                others=others,
                top=top,
                kernels=kernels,
            )
            private.extend(out / name for name in run["private"])
            return run

        try:
            if sweeps:
                from playtime_core.report.run.sweeping import sweep

                sweep(outline, values, sweeps, build=build, out=out, announce=click.echo)
            else:
                for part in differing_parts(earlier, build(Parameters.checked(values), out)):
                    click.echo(f"Note: this run's {part} differ from those in {params}.", err=True)
        finally:  # A sweep that fails in part has written the rest.
            for path in private:
                click.echo(_PRIVATE.format(path))
    click.echo(f"Done. Open {out / 'index.html'}")


@app.command("parameters")
def list_parameters() -> None:
    """List every parameter, with its meaning and default."""
    formatter = click.get_current_context().make_formatter()
    for title, rows in Parameters.by_group().items():
        _write_parameters(formatter, title, rows)
    click.echo(formatter.getvalue(), nl=False)


@app.command()
@click.argument("reports", type=Path, nargs=-1, required=True)
@click.option(
    "--out", type=Path, default="comparison", metavar="DIR", help="The folder [comparison]."
)
def compare(reports: tuple[Path, ...], out: Path) -> None:
    """Write a page that sets two or more finished REPORTS side by side."""
    from playtime_core.report.run.comparing import compare_reports

    with _short_errors():
        click.echo(compare_reports(OUTLINE, reports, out=out, announce=click.echo))
    click.echo(f"Done. Open {out / 'index.html'}")


@app.command()
@click.argument("file")
@_pairs
def check(file: str, pairs: tuple[tuple[str, str], ...]) -> None:
    """Show how a FILE, folder or glob is read. The exit status is 0 if its report would run."""
    from playtime_core.cli.check import check_input

    with _short_errors():
        for line in check_input(file, dict(pairs)):
            click.echo(line)


@app.command()
@click.argument("log")
@click.option(
    "--model", type=Path, required=True, metavar="REPORT", help="A report, or its model.json."
)
@click.option("--game", metavar="NAME", help="Whose model to use, if the report has several games.")
@click.option("--as-of", metavar="DATE", help="The last day to use [the log's last whole day].")
@click.option(
    "--hold-out",
    type=float,
    metavar="SHARE",
    help="To test an offer, put this share of the list, such as 0.2, in a control group.",
)
@click.option(
    "--out", type=Path, required=True, metavar="FILE.csv", help="Where to write the list."
)
@_pairs
def score(
    *,
    log: str,
    model: Path,
    game: str | None,
    as_of: str | None,
    hold_out: float | None,
    out: Path,
    pairs: tuple[tuple[str, str], ...],
) -> None:
    """List the players at risk in a newer LOG, with a report's model. -p sets reading options."""
    from playtime_core.cli.score import write_list

    with _short_errors():
        choices = {"model": model, "game": game, "as_of": as_of, "hold_out": hold_out}
        for line in write_list(log, dict(pairs), out=out, **choices):
            click.echo(line, err=line.startswith("Warning"))
    click.echo(f"{_PRIVATE.format(out)}\nDone. Open {out}")


@app.command("notebooks")
@click.argument("folder", type=Path, default="my-notebooks")
@click.option("--student", is_flag=True, help="Put a blank and a check in place of each solution.")
def copy_notebooks(folder: Path, student: bool = False) -> None:
    """Copy the notebooks into FOLDER, to edit and run. No file is overwritten."""
    names = [f"{notebook}.ipynb" for notebook in bundled_notebooks()]
    with _short_errors():
        if taken := [folder / name for name in names if (folder / name).exists()]:
            raise InputError(f"{taken[0]} exists already. Choose another folder.")
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if student:
                from playtime_core.course.student_copy import student_copy

                write_notebook(student_copy(read_notebook(NOTEBOOKS / name)), folder / name)
            else:
                shutil.copyfile(NOTEBOOKS / name, folder / name)
    click.echo(f'Copied {len(names)} notebooks. Open them with: jupyter lab "{folder}"')


@contextmanager
def _short_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, NotebookError, OSError) as error:
        raise click.ClickException(str(error)) from None
