"""Write the page that sets finished reports side by side."""

from collections.abc import Callable, Sequence
from pathlib import Path

from playtime_core.errors import InputError
from playtime_core.report import manifest
from playtime_core.report.html.comparing import PAGE, comparison, names_of
from playtime_core.report.html.finished import Finished
from playtime_core.report.outline import Outline
from playtime_core.report.run import publishing
from playtime_core.report.run.moving import written_before
from playtime_core.scratch import scratch_folder


def compare_reports(
    outline: Outline, folders: Sequence[Path], *, out: Path, announce: Callable[[str], None] = print
) -> str:
    """Write the page into `out`, and give its summary."""
    if len(folders) < 2:
        raise InputError("Name two reports or more to compare.")
    reports = [Finished.read(outline, one) for one in folders]
    return write_comparison(reports, out=out, failures=[], announce=announce)


def check_room(out: Path, announce: Callable[[str], None]) -> None:
    """Refuse a folder where the page would take the place of a report, or of the user's file."""
    publishing.check_early(out, [PAGE, publishing.MANIFEST], announce)
    if written_before(out) - {PAGE, publishing.MANIFEST}:
        raise InputError(f"{out} holds a report, which this would replace. Choose another --out.")


def write_comparison(
    reports: list[Finished], *, out: Path, failures: list[str], announce: Callable[[str], None]
) -> str:
    """`failures` names the reports that could not be built."""
    check_room(out, announce)
    page, summary = comparison(reports, out=out, failures=failures)
    names = names_of([report.folder for report in reports])
    listed = {"manifest_format": manifest.FORMAT, "compared": names}
    with scratch_folder() as staged:
        Path(staged, PAGE).write_text(page, "utf-8")
        publishing.write_manifest(Path(staged), listed)
        publishing.publish(Path(staged), out, announce)
    return summary
