"""What a file is merged against: its own last import, or the revision that it was exported from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from npi.formats.merge.three_way import undone
from npi.formats.merge.trees import Tree, section_of, tree_of
from npi.formats.plans.joining import ImportOptions
from npi.model.base import Frozen
from npi.model.ledger.events import Revised, events_of
from npi.model.plan.duration import Duration
from npi.model.program.program import Program
from npi.services.state.transaction import ProgramTransaction
from npi.store.documents import base_sources, base_tree, put_base, remove_base


class Origin(Frozen):
    """Where an import came from, and how it was read."""

    file: str
    program_file: bool = False
    whole: bool = False
    """A plan that the program was made from, so its start and calendars are the program's."""
    how: ImportOptions = ImportOptions()
    exported_from: str | None = None
    """The digest of the revision of this program that it was exported from."""
    proposal: int | None = None
    """The ledger entry that must be confirmed before this import counts."""
    register_name: str | None = None
    """For a sheet of a list such as the risks, which holds no plan."""
    revisions: tuple[int, ...] = ()
    """Those that this file's imports made."""

    @property
    def prefix(self) -> str:
        return self.how.prefix or ""

    @property
    def lineage(self) -> tuple[object, ...]:
        """Equal for two versions of one file.

        An export holds the edits made in the tool, and the file that it is named after does not. Merged
        against the export, that file would seem to undo them all.
        """
        if self.register_name:
            return (self.register_name,)
        is_export = self.exported_from is not None
        any_name = self.program_file and not is_export
        return self.program_file, is_export, self.prefix, None if any_name else self.file


@dataclass(frozen=True)
class Base:
    number: int
    origin: Origin


class Bases:
    def __init__(self, tx: ProgramTransaction) -> None:
        self._tx = tx
        sources = base_sources(tx.session, tx.program_id)
        stored = [Base(number, Origin.model_validate_json(source)) for number, source in sources]
        self._proposed = {base.origin.proposal: base for base in stored if base.origin.proposal}
        self._confirmed = [base for base in stored if not base.origin.proposal]

    def plans(self, exports: bool = False) -> list[Base]:
        """Newest first: those of other tools' files, or else those of this program's exports."""
        plans = (
            base for base in self._confirmed if not (base.origin.program_file or base.origin.register_name)
        )
        return [base for base in plans if (base.origin.exported_from is not None) == exports]

    def last(self, origin: Origin) -> Base | None:
        """That of the same file's last import."""
        return next((base for base in self._confirmed if base.origin.lineage == origin.lineage), None)

    def tree(self, base: Base) -> Tree:
        return dict(json.loads(base_tree(self._tx.session, self._tx.program_id, base.number)))

    def first_revision(self) -> Tree:
        return tree_of(self._tx.program_of(self._revisions()[0]))

    def is_revision(self, digest: str | None) -> bool:
        return any(revised.digest == digest for revised in self._revisions())

    def of_export(self, origin: Origin, counted_down: Mapping[str, Duration] | None = None) -> Tree:
        """That export as it was last imported, or else as it was written from its revision."""
        last = self.last(origin)
        if last and last.origin.exported_from == origin.exported_from:
            return self.tree(last)
        revised = next(each for each in self._revisions() if each.digest == origin.exported_from)
        tree = tree_of(self._tx.program_of(revised))
        for name, left in (counted_down or {}).items():
            if name in tree["tasks"]:
                tree["tasks"][name] = tree["tasks"][name] | {"remaining": str(left)}
        return tree if origin.program_file else {"tasks": tree["tasks"]}

    def imported_tasks(self) -> Tree:
        """Each task as any file but an export last gave it."""
        tasks: Tree = self.first_revision()["tasks"]
        for base in reversed(self._confirmed):
            if base.origin.exported_from is None:
                tasks |= self.tree(base)["tasks"]
        return tasks

    def put(self, origin: Origin, tree: Tree, replacing: Base | None, revision: int | None = None) -> None:
        """`revision` is the one that the import made, if any."""
        made = (*(replacing.origin.revisions if replacing else ()), *filter(None, [revision]))
        origin = origin.model_copy(update={"revisions": made})
        source = origin.model_dump_json(exclude_defaults=True)
        number = replacing.number if replacing else None
        put_base(self._tx.session, self._tx.program_id, source, json.dumps(tree), number)

    def propose(self, origin: Origin, tree: Tree, proposal: int) -> None:
        self.put(origin.model_copy(update={"proposal": proposal}), tree, self._proposed.get(proposal))

    def adopt(self, proposal: int) -> None:
        """Makes a confirmed import its file's last, so that what it brought is not taken for an edit."""
        if (proposed := self._proposed.get(proposal)) is None:
            return
        origin = proposed.origin.model_copy(update={"proposal": None})
        last = self.last(origin)
        if last is None or last.number < proposed.number:
            self.put(origin, self.tree(proposed), last, self._tx.revised.revision + 1)
        remove_base(self._tx.session, self._tx.program_id, proposed.number)

    def undo(self, revision: int, old: Program, new: Program) -> None:
        """If an import made that revision, forgets what was undone of it, so that its file brings it back."""
        for base in (base for base in self._confirmed if revision in base.origin.revisions):
            tree = self.tree(base)
            tasks = undone(tree["tasks"], section_of(old.tasks), section_of(new.tasks))
            self.put(base.origin, tree | {"tasks": tasks}, base)

    def _revisions(self) -> list[Revised]:
        return [revised for _, revised in events_of(self._tx.entries, Revised)]
