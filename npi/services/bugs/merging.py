"""Merges one origin's list into the bugs that a program has."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from npi.model.base import MAX_ID_LENGTH
from npi.model.bugs.bug import MAX_SERIALS, MAX_TITLE_LENGTH, MAX_URL_LENGTH, STATED, Bug
from npi.model.bugs.history import BugList, id_key
from npi.model.bugs.words import Placing
from npi.model.formatting import one_line, truncated
from npi.services.bugs.recording import Changed

_LENGTHS = {"title": MAX_TITLE_LENGTH, "url": MAX_URL_LENGTH}


class Merge:
    """`trackers` are the live ones. Only that tracker changes a bug that it lists."""

    def __init__(self, listed: BugList, origin: str, trackers: Collection[str], placing: Placing) -> None:
        self._listed, self._origin, self._trackers, self._placing = listed, origin, trackers, placing
        self._tracked = {bug.tracker_id: bug for bug in listed.bugs.values() if bug.tracker_id}
        self._tracked |= {
            bug.tracker_id: bug for bug in listed.bugs.values() if bug.tracker_id and bug.origin == origin
        }
        self._seen: set[int] = set()
        self._ids: set[str] = set()
        self._last_key = len(listed.bugs)
        self.changes: list[Changed] = []
        self.kept: list[Bug] = []
        """Those that the list would have changed, but that are another tracker's."""
        self.renamed: list[str] = []
        """The ids given to bugs whose own id another bug has."""

    def take(self, bugs: Iterable[Bug], complete: bool) -> None:
        """Of two rows for one issue, as paging may give, the last counts."""
        unique = {(bug.tracker_id, "" if bug.tracker_id else id_key(bug.id)): bug for bug in bugs}
        # Those known by the tracker's id come first, since another bug may now have the id that they had.
        for stated in sorted(unique.values(), key=lambda bug: bug.tracker_id not in self._tracked):
            self._take(stated)
        for bug in self._listed.open(self._placing) if complete else ():
            if bug.origin == self._origin and bug.key not in self._seen and not bug.vanished:
                self.changes.append((bug, bug._replace(vanished=True)))

    def _take(self, stated: Bug) -> None:
        was = self._known(stated)
        if was and was.origin == self._origin and was[:STATED] == stated[:STATED] and not was.edited:
            bug = was._replace(vanished=False, settled=False) if was.vanished or was.settled else was
        else:
            bug = self._merged(was, _plain(stated))
        self._seen.add(bug.key)
        self._ids.add(id_key(bug.id))
        if was and was.origin != self._origin and was.origin in self._trackers and not was.vanished:
            if self._placed(was) != self._placed(bug):
                self.kept.append(was)
        elif bug != was:
            self.changes.append((was, bug))

    def _placed(self, bug: Bug) -> object:
        return bug.is_open(self._placing), self._placing.severity(bug.severity), bug.fix_by

    def _known(self, stated: Bug) -> Bug | None:
        for was in self._candidates(stated):
            if was and was.key not in self._seen and is_same(was, stated, was.origin == self._origin):
                return was
        return None

    def _candidates(self, stated: Bug) -> Iterator[Bug | None]:
        yield self._tracked.get(stated.tracker_id)
        qualified = self._listed.find(self._qualified(stated.id))
        yield qualified if qualified and qualified.origin == self._origin else None
        yield self._listed.find(stated.id)

    def _qualified(self, bug_id: str) -> str:
        return f"{self._origin}#{bug_id}"

    def _merged(self, was: Bug | None, stated: Bug) -> Bug:
        name = stated.id
        while (holder := self._listed.find(name)) is not was or holder is None:
            if holder is None and id_key(name) not in self._ids:
                break
            name = self._qualified(name)
        if was and was.id == self._qualified(stated.id):
            name = was.id
        elif name != stated.id:
            self.renamed.append(name)
        if was is None:
            self._last_key += 1
            return Bug._make((name, *stated[1:STATED], self._last_key, self._origin, *_NEW))
        bug = Bug._make((name, *stated[1:STATED], was.key, self._origin, False, False, *was[STATED + 4 :]))
        return _with_edits(was, bug._replace(tracker_id=bug.tracker_id or was.tracker_id))


_NEW = Bug("")[STATED + 2 :]


def is_same(was: Bug, stated: Bug, same_origin: bool) -> bool:
    """Two teams' lists may each have a bug 12, and one must not close the other."""
    if was.tracker_id and stated.tracker_id and was.tracker_id != stated.tracker_id:
        return bool(was.title) and (was.id, was.title) == (stated.id, stated.title)  # a tracker was migrated
    if same_origin or was.title == stated.title or not (was.title and stated.title):
        return True
    if was.url and stated.url and not was.tracker_id:
        return was.url == stated.url
    moved_or_not = was.tracker_id and stated.tracker_id and id_key(was.id) == id_key(stated.id)
    one, other = (each.title[:MAX_TITLE_LENGTH].casefold().split() for each in (was, stated))
    return bool(moved_or_not) or SequenceMatcher(None, one, other).ratio() >= 0.5


def _with_edits(was: Bug, bug: Bug) -> Bug:
    """What a person gave stays, until the origin gives that field a new value."""
    kept = []
    for name, before in was.edited:
        if not (said := str(getattr(bug, name) or "")) or said in (before, str(getattr(was, name))):
            bug = bug._replace(**{name: getattr(was, name)})
            kept.append((name, said))
    return bug._replace(edited=tuple(kept), note=was.note if kept else "")


def _plain(bug: Bug) -> Bug:
    """A tracker's text may hold anything. It is cut to length, since one issue must not stop a sync."""
    texts = [*(each for each in bug[:STATED] if type(each) is str), *bug.serials]
    if len(joined := "".join(texts)) <= MAX_ID_LENGTH and joined.isprintable():
        return bug
    fields = {
        name: _cut(value, _LENGTHS.get(name, MAX_ID_LENGTH))
        for name, value in zip(Bug._fields[:STATED], bug, strict=False)
        if isinstance(value, str)
    }
    serials = tuple(_cut(each, MAX_ID_LENGTH) for each in bug.serials[:MAX_SERIALS])
    return Bug(**{**bug._asdict(), **fields, "serials": serials})


def _cut(text: str, most: int) -> str:
    if not text[:most].isprintable():
        text = one_line("".join(each if each.isprintable() else " " for each in text[: 2 * most]))
    return truncated(text, most)


def origin_of_file(listed: BugList, name: str, bugs: Sequence[Bug], placing: Placing) -> str:
    """An export gets a new name each time. It continues the file of which it lists most open bugs."""
    if name in listed.origins:
        return name
    tracked = {bug.tracker_id: bug for bug in listed.bugs.values() if bug.tracker_id}
    pairs = ((tracked.get(bug.tracker_id) or listed.find(bug.id), bug) for bug in bugs)
    shared = [was for was, bug in pairs if was and is_same(was, bug, same_origin=False)]
    held = Counter(bug.origin for bug in listed.open(placing) if not bug.vanished)
    still_open = Counter(bug.origin for bug in shared if bug.is_open(placing))
    for origin, _ in Counter(bug.origin for bug in shared).most_common():
        if not listed.origins[origin].tracker and 2 * still_open[origin] >= held[origin]:
            return origin
    return name
