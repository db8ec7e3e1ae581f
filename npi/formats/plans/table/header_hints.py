"""The words that hint at a field, in a header that is not one of its usual ones."""

# ruff: noqa: RUF001  (letters that look Latin)

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum, auto

from npi.formats.plans.table import fields

_WORDS = {
    "name": r"tasks?|a[ck]ti[vf]it\w+|milestones?|deliverables?|features?|description|work|actions?|steps?"
    r"|items?|epics?"
    r"|title|subtasks?|stages?|topics?|events?|vorgang|aufgaben?|t[âa]ches?|(sub)?tareas?|actividad\w*|tarefas?"
    r"|atividades?|attivit\w+|kegiatan|zadanie|задач\w|công việc|nhiệm vụ|hoạt động|opgave|uppgift|taak|görev"
    r"|\w*(任务|任務|说明|說明|活动|活動|タスク|作業|項目|업무|작업)\w*",
    "start": r"start\w*|begin\w*|from|commence\w*|kick ?off|in[ií][cz]io|d[ée]but|anfang|mulai|начал\w"
    r"|старт\w*|bắt đầu|başlangıç|\w*(开始|開始|시작)\w*",
    "finish": r"end|ends|ending|finish\w*|to|until|due|deadline|complet(ion|ed?)|target|delivery|eta|fin"
    r"|final|ende|fim|t[ée]rmino|selesai|окончани\w|kết thúc|hoàn (thành|thiện)|bitiş|slut\w*|eind\w*|koniec"
    r"|\w*(结束|結束|終了|期限|종료)\w*",
    "duration": r"durations?|effort"
    r"|(est|estimated?|expected|planned|of|no|total|work|working) (days|hours|weeks)"
    r"|(days|weeks|hours|time) (required|needed|estimated?|expected|to complete)"
    r"|(estimated?|expected|required|predicted) time|(story )?points"
    r"|dauer|dur[ée]e|dura[cç][iã][oó]n?|durat[aă]|durasi"
    r"|tiempo|tempo|varighe[dt]|varaktighet|kesto|süre\w?|مدت|продолжительность|\w*(工数|日数)\w*",
    "predecessors": r"pr[ea]d[ei]?[cs]+[ei]\w*|depend(s|ent|[aeêé]nc)\w*|preced(ed|ing|ences?|ents?)"
    r"|pr[eé] ?requis\w*|depende de",
}
_PATTERNS = {field: re.compile(rf"\b({words})\b") for field, words in _WORDS.items()}
OTHER_SENSES = re.compile(
    r"\b(type|lag|count|number of (?!days|weeks)|dependents|dependent (tasks|activities)|remaining|left|spent"
    r"|var|variance|delta|slip|slippage|best|worst|optimistic|pessimistic|min|max|early|earliest|late|latest|percent"
    r"|created|updated|modified|reported|timestamp|assigned|owner|lead|who|pic|status)\b"
)
_MAYBE_A_LENGTH = re.compile(r"(est|likely|lead ?time)( (in )?(working )?(d|days|hrs|hours|wks|weeks))?")
LEFT_TO_COMPLETE = re.compile(r"left (for|to|until) complet\w+")


class Version(IntEnum):
    """Which of a row's dates a column gives. A later one replaces an earlier."""

    BASELINE = auto()
    PLAIN = auto()
    COMMIT = auto()
    CURRENT = auto()
    FORECAST = auto()
    ACTUAL = auto()


_VERSIONS = {
    Version.ACTUAL: r"actuals?",
    Version.FORECAST: r"forecast(ed)?|fcst|revised|new|outlook|projected|trend|ww ?\d+ update",
    Version.CURRENT: r"current( plan)?",
    Version.COMMIT: r"commit(ted|ment)?",
    Version.BASELINE: r"baseline|orig(inal)?( plan)?|por|plan(ned)?|target",
    Version.PLAIN: "",
}
_OF_A_DATE = r"(start|begin|end|finish|due|completion)? ?(date)?"


def version_of(header: str) -> Version | None:
    """Only of a header that says nothing else: "Last update" and "Customer commit" are other dates."""
    words = re.sub(r"^(odm|cm|supplier|vendor) ", "", fields.header_words(header))
    orders = ("({0}) ?{1}", "{1} ({0})")
    patterns = ((each, order.format(own, _OF_A_DATE)) for each, own in _VERSIONS.items() for order in orders)
    return next((each for each, pattern in patterns if words and re.fullmatch(pattern, words)), None)


def loose_fields(header: Iterable[str]) -> set[str]:
    """The fields that these headers name or hint at."""
    texts = [text for text in header if 0 < len(text) < 50]
    hinted = {field for text in texts for field in _PATTERNS if hints(text, field)}
    return hinted | {found.field for found in map(fields.usual_field, texts) if found}


def hints(header: str, field: str) -> bool:
    words = LEFT_TO_COMPLETE.sub("to complete", fields.header_words(header.replace("%", " percent ")))
    return bool(_PATTERNS[field].search(words)) and not OTHER_SENSES.search(words)


def may_be_a_length(header: str) -> bool:
    """An "Est." may also be a cost, and a lead time may stand beside the date that it gave."""
    is_money = any(unicodedata.category(each) == "Sc" for each in header)
    return not is_money and bool(_MAYBE_A_LENGTH.fullmatch(fields.header_words(header)))
