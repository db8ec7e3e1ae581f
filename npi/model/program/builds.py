"""Which build a program had at each moment, and whether a result belongs to the present one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise

from npi.model.dates import datetime_of
from npi.model.program.program import DatedBuild, Program

BEGINNING = datetime(1900, 1, 1, tzinfo=UTC)
Build = Mapping[str, str]
Versions = tuple[tuple[str, str], ...]
"""Components and their versions, in order of name."""


def build_text(build: Build) -> str:
    return ",".join(f"{name}={version}" for name, version in sorted(build.items()))


def changed_components(before: Build, after: Build) -> Build:
    return {name: version for name, version in after.items() if before.get(name) != version}


@dataclass(frozen=True, eq=False)
class UnitVersions:
    """The versions that the units table gives a unit. They override the program's build."""

    changes: tuple[tuple[datetime, Versions], ...] = ((BEGINNING, ()),)
    """All of them from each moment on, oldest first."""
    stated: datetime = BEGINNING
    """Before this they are only assumed, and the program's build overrides them."""


@dataclass(frozen=True)
class BuildHistory:
    changes: tuple[tuple[datetime, Build], ...]
    """The whole build from each moment on, oldest first."""
    carried: tuple[tuple[Build, Build], ...] = ()
    """For one criterion: results of the first build of each pair count for the second."""

    @classmethod
    def of(cls, program: Program, loaded: Sequence[tuple[datetime, Build]] = ()) -> "BuildHistory":
        """`loaded` is the plain `build` of each revision: the first holds from the start."""
        plain = [(BEGINNING, loaded[0][1] if loaded else program.build)]
        for (_, before), (moment, after) in pairwise(loaded):
            plain.append((moment, changed_components(before, after)))
        dated = [(_begins(build, program), build.components) for build in program.builds]
        known = {*program.build, *(name for _, components in dated for name in components)}
        changes, whole = list[tuple[datetime, Build]](), dict[str, str]()
        for moment, components in sorted([*plain, *dated], key=lambda change: change[0]):
            whole = whole | {name: version for name, version in components.items() if name in known}
            if not changes or whole != changes[-1][1]:  # most revisions leave the build alone
                changes.append((moment, whole))
        return cls(tuple(changes))

    def at(self, moment: datetime, components: Collection[str] | None = None) -> dict[str, str]:
        build = next((build for since, build in reversed(self.changes) if since <= moment), {})
        return {name: version for name, version in build.items() if components is None or name in components}

    def of_unit(self, unit: UnitVersions, components: Collection[str] | None) -> "BuildHistory":
        """`components` are those that the criterion depends on."""
        changes = []
        for moment in sorted({unit.stated, *(since for since, _ in (*self.changes, *unit.changes))}):
            own = dict(next((each for since, each in reversed(unit.changes) if since <= moment), ()))
            changes.append(
                (moment, self.at(moment) | own if unit.stated <= moment else own | self.at(moment))
            )
        now = [pair for pair in unit.changes[-1][1] if components is None or pair[0] in components]
        carried = []
        for earlier, later in self.carried:
            kept = {name: version for name, version in now if earlier.get(name) == later.get(name)}
            carried.append(({**earlier, **kept}, {**later, **kept}))
        return replace(self, changes=tuple(changes), carried=tuple(carried))

    def belongs(self, named: str | None, ran: datetime, wanted: Build) -> bool:
        """Whether a result that ran then, naming that build if any, is of the wanted components."""
        actual = self.at(ran) | self._named_components(named, ran) if named else self.at(ran)
        return "" not in actual and any(build.items() <= actual.items() for build in self._accepted(wanted))

    def differs(self, named: str, ran: datetime, other: str | None, other_ran: datetime) -> bool:
        """Whether it names another version of a component than the one that the other result ran on."""
        theirs = self.at(other_ran) | (self._named_components(other, other_ran) if other else {})
        ours = self._named_components(named, ran)
        if not self.at(ran) and other and "=" not in named + other:
            return named.casefold() != other.casefold()
        return any(theirs.get(name, version) != version for name, version in ours.items())

    def is_unknown(self, named: str) -> bool:
        """It names none of the program's components, or a version that the program never had."""
        known = {pair for _, build in self.changes for pair in build.items()}
        components = {name for name, _ in known}
        listed = {pair for pair in self._named_components(named, BEGINNING).items() if pair[0] in components}
        return bool(known) and not (listed and listed <= known)

    def _accepted(self, wanted: Build) -> list[Build]:
        """Carrying forward is transitive."""
        accepted = [wanted]
        for earlier, later in reversed(self.carried):
            if later in accepted:
                accepted.append(earlier)
        return accepted

    def before(self, moment: datetime, components: Collection[str] | None) -> list[dict[str, str]]:
        """The other builds of these components that came before, newest first."""
        builds = (self.at(since, components) for since, _ in reversed(self.changes) if since <= moment)
        present = self.at(moment, components)
        return [build for build in builds if build != present]

    def _named_components(self, named: str, ran: datetime) -> dict[str, str]:
        """As the program spells them, whatever their letter case."""
        builds = (self.at(ran), *(build for _, build in reversed(self.changes)))
        known = [pair for build in builds for pair in build.items()]
        if "=" in named:
            return dict(_as_spelt(part, known) for part in named.split(","))
        version = _spelling(named, [version for _, version in known])
        if pair := next((pair for pair in known if pair[1] == version), None):
            return dict([pair])
        # A version that this program never had matches nothing, unless the program names no build at all.
        return {"": named} if known else {}


def _as_spelt(part: str, known: Sequence[tuple[str, str]]) -> tuple[str, str]:
    written, _, version = part.partition("=")
    name = _spelling(written.strip(), [name for name, _ in known])
    return name, _spelling(version.strip(), [each for component, each in known if component == name])


def _spelling(word: str, known: Sequence[str]) -> str:
    return (
        word if word in known else next((each for each in known if each.casefold() == word.casefold()), word)
    )


def _begins(build: DatedBuild, program: Program) -> datetime:
    return datetime_of(build.since).replace(tzinfo=program.zone)
