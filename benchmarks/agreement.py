"""How often npi, and MPXJ's scheduler, give the dates that MS Project stored in a folder's files."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from benchmarks.mpxj_peer import java, start_java
from benchmarks.timing import print_markdown
from npi.formats.input_file import InputFile
from npi.formats.plans.mpxj_converter import write_xml
from npi.model.diagnostics import InputError
from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.files import options_for, read_file

SPACE = "{http://schemas.microsoft.com/project}"
_RESULTS = {"Start", "Finish", "EarlyStart", "EarlyFinish", "LateStart", "LateFinish", "Critical"}
_RESULTS |= {"TotalSlack", "FreeSlack", "StartSlack", "FinishSlack"}
_MIN_COMPUTED = 5

Dates = dict[str, tuple[datetime, datetime]]


class Outcome(NamedTuple):
    file: str
    tasks: int
    computed: int
    """Tasks that are neither finished nor scheduled manually."""
    npi: list[str]
    """The tasks whose dates differ."""
    mpxj: list[str]


def without_results(path: Path) -> bytes:
    """MS Project XML without the dates that were computed for its tasks and assignments."""
    root = ElementTree.parse(path).getroot()
    for row in (*root.iter(f"{SPACE}Task"), *root.iter(f"{SPACE}Assignment")):
        typed = {"Start", "Finish"} if row.findtext(f"{SPACE}Manual") == "1" else set()
        row[:] = [cell for cell in row if cell.tag.removeprefix(SPACE) not in _RESULTS - typed]
    root[:] = [cell for cell in root if cell.tag != f"{SPACE}FinishDate"]
    ElementTree.register_namespace("", SPACE.strip("{}"))
    return bytes(ElementTree.tostring(root, encoding="utf-8"))


def compare(path: Path) -> Outcome | None:
    """None if MPXJ cannot read it, or it has no task with dates."""
    try:
        project = java("org.mpxj.reader.UniversalProjectReader")().read(str(path))
    except java("java.lang.Exception"):
        return None
    tasks = {str(task.getUniqueID()): task for task in project.getTasks() if _counts(task)} if project else {}
    if not (stored := _dates(tasks)):
        return None
    computed = sum(
        not (t.getActualFinish() or str(t.getTaskMode()) == "MANUALLY_SCHEDULED") for t in tasks.values()
    )
    differing = (
        [uid for uid in stored if uid not in found or not _agree(tasks[uid], stored[uid], found[uid])]
        for found in (_by_npi(project), _by_mpxj(project, tasks))
    )
    return Outcome(path.name, len(stored), computed, *differing)


def _counts(task: Any) -> bool:
    is_detail = task.getUniqueID() and not (task.getNull() or task.hasChildTasks())
    return bool(is_detail and task.getActive() and task.getStart() and task.getFinish())


def _dates(tasks: dict[str, Any]) -> Dates:
    return {
        uid: (datetime.fromisoformat(str(task.getStart())), datetime.fromisoformat(str(task.getFinish())))
        for uid, task in tasks.items()
        if _counts(task)
    }


def _by_npi(project: Any) -> Dates:
    with tempfile.TemporaryDirectory() as folder:
        write_xml(project, str(xml := Path(folder) / "plan.xml"))
        source = InputFile.of_bytes(xml.name, without_results(xml))
    try:
        schedule = schedule_file(read_file(source, options_for(None)))
    except InputError:
        return {}
    timings = (schedule.timing(task.id) for task in schedule.tasks)
    return {each.task.id: (each.early_start, each.early_finish) for each in timings}


def _by_mpxj(project: Any, tasks: dict[str, Any]) -> Dates:
    try:
        java("org.mpxj.cpm.MicrosoftScheduler")().schedule(
            project, project.getProjectProperties().getStartDate()
        )
    except java("java.lang.Exception"):
        return {}
    return _dates(tasks)


def _agree(task: Any, stored: Sequence[datetime], found: Sequence[datetime]) -> bool:
    """To the minute, or with no working time between them for the task or any of its people."""
    people = (each.getResource() for each in task.getResourceAssignments())
    calendars = [task.getEffectiveCalendar(), *(each.getCalendar() for each in people if each)]
    moment, minutes = java("java.time.LocalDateTime").parse, java("org.mpxj.TimeUnit").MINUTES
    for first, last in map(sorted, zip(stored, found, strict=True)):
        between = moment(first.isoformat()), moment(last.isoformat()), minutes
        if last - first > timedelta(minutes=1) and any(
            each.getWork(*between).getDuration() > 1 for each in calendars if each
        ):
            return False
    return True


def _rows(outcomes: Sequence[Outcome]) -> Iterator[list[str]]:
    computed = [each for each in outcomes if each.computed >= _MIN_COMPUTED]
    for title, chosen in (("all", outcomes), (f"with {_MIN_COMPUTED} or more computed tasks", computed)):
        agreeing = sum(not each.npi for each in chosen), sum(not each.mpxj for each in chosen)
        yield [f"plans, {title}", *map(str, (len(chosen), *agreeing))]
    tasks = sum(each.tasks for each in outcomes)
    differing = sum(len(each.npi) for each in outcomes), sum(len(each.mpxj) for each in outcomes)
    yield ["tasks", str(tasks), *(str(tasks - each) for each in differing)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .mpp files")
    paths = sorted(parser.parse_args().folder.glob("*.mpp"))
    start_java()
    outcomes = list(filter(None, map(compare, paths)))
    for each in outcomes:
        if each.npi:
            print(f"{each.file}: npi differs on {len(each.npi)} of {each.tasks}, MPXJ on {len(each.mpxj)}")
    print(f"Left out as unreadable or empty: {len(paths) - len(outcomes)} of {len(paths)} files\n")
    print_markdown(
        "Start and finish as in MS Project", ["Compared", "Of", "npi agrees", "MPXJ agrees"], _rows(outcomes)
    )


if __name__ == "__main__":
    main()
