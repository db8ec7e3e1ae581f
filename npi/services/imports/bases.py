"""What a file is merged against: its own last import, or the revision that it was exported from."""

import json
from dataclasses import dataclass

from npi.formats.merge.trees import Tree, tree_of
from npi.formats.plans.joining import Joining
from npi.model.acts import Revised, acts_of
from npi.model.base import Frozen
from npi.model.program import Program
from npi.services.records import Records
from npi.store.import_bases import base_sources, base_tree, put_base, remove_base


class Origin(Frozen):
    """Where an import came from, and how it was read."""

    file: str
    program_file: bool = False
    whole: bool = False
    """A plan that the program was made from, so its start and calendars are the program's."""
    how: Joining = Joining()
    exported_from: str | None = None
    proposal: int | None = None
    """The ledger entry that must be confirmed before this import counts."""


@dataclass(frozen=True)
class Base:
    number: int
    origin: Origin


class Bases:
    def __init__(self, records: Records) -> None:
        self._records = records
        sources = base_sources(records.session, records.program_id)
        stored = [Base(number, Origin.model_validate_json(source)) for number, source in sources]
        self._proposed = {base.origin.proposal: base for base in stored if base.origin.proposal}
        self.all = [base for base in stored if not base.origin.proposal]
        """Newest first."""
        self.plans = [base for base in self.all if not base.origin.program_file]
        self.program_file = next((base for base in self.all if base.origin.program_file), None)

    def named(self, file: str, prefix: str | None) -> Base | None:
        """With no prefix given, whichever it had."""
        alike = (base for base in self.plans if base.origin.file == file)
        return next((base for base in alike if prefix in (None, base.origin.how.prefix or "")), None)

    def tree(self, base: Base) -> Tree:
        return dict(json.loads(base_tree(self._records.session, self._records.program_id, base.number)))

    def first_revision(self) -> Tree:
        return tree_of(self._records.program_of(self._revisions()[0]))

    def exported(self, digest: str | None) -> Program | None:
        """The revision of this program that a file was exported from, if it was."""
        revised = next((each for each in self._revisions() if each.digest == digest), None)
        return self._records.program_of(revised) if revised else None

    def imported_tasks(self) -> Tree:
        """Each task as any file last gave it."""
        tasks: Tree = self.first_revision()["tasks"]
        for base in reversed(self.all):
            tasks |= self.tree(base)["tasks"]
        return tasks

    def put(self, origin: Origin, tree: Tree, replacing: Base | None) -> None:
        source, number = (
            origin.model_dump_json(exclude_defaults=True),
            replacing.number if replacing else None,
        )
        put_base(self._records.session, self._records.program_id, source, json.dumps(tree), number)

    def propose(self, origin: Origin, tree: Tree, proposal: int) -> None:
        self.put(origin.model_copy(update={"proposal": proposal}), tree, self._proposed.get(proposal))

    def adopt(self, proposal: int) -> None:
        """Or what the file brought would pass for an edit in the tool, which the file could never undo."""
        if (proposed := self._proposed.get(proposal)) is None:
            return
        origin = proposed.origin.model_copy(update={"proposal": None})
        last = self.program_file if origin.program_file else self.named(origin.file, origin.how.prefix or "")
        if last is None or last.number < proposed.number:
            self.put(origin, self.tree(proposed), last)
        remove_base(self._records.session, self._records.program_id, proposed.number)

    def _revisions(self) -> list[Revised]:
        return [revised for _, revised in acts_of(self._records.entries, Revised)]
