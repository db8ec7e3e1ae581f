"""A plain table: `id,name,duration,predecessors`."""

import csv
import io

from npi.formats.reading import PlanOptions, Reading
from npi.formats.source import Source
from npi.model.plan import Task
from npi.model.program import Program


def read(source: Source, options: PlanOptions) -> Reading:
    tasks, lines = [], {}
    rows = csv.DictReader(io.StringIO(source.text()))
    for row in rows:
        fields = {key: row[key] for key in ("id", "name", "axis", "phase", "owner") if row.get(key)}
        after = [link for link in (row.get("predecessors") or "").split(",") if link.strip()]
        try:
            tasks.append(Task.model_validate(fields | {"estimate": row.get("duration"), "after": after}))
        except ValueError as error:
            raise source.error("bad-value", str(error), line=rows.line_num) from None
        lines[tasks[-1].id] = rows.line_num
    program = Program(id="plan", start=options.start or options.today, tasks=tuple(tasks))
    return Reading(program, "table", (), lambda task_id: (source.name, lines.get(task_id)))
