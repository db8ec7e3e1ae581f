"""The words in dates, in English and in the languages that exports are most often met in."""

# ruff: noqa: RUF001  (Cyrillic letters that look Latin)

import unicodedata
from difflib import get_close_matches
from functools import lru_cache

_MONTHS = (
    "january januar janvier enero gennaio janeiro januari январь января",
    "february februar fevrier febrero febbraio fevereiro februari февраль февраля",
    "march marz mrz mars marzo marco maart mrt maret marts март марта",
    "april avril abril aprile апрель апреля",
    "may mai mayo maggio maio mei maj май мая",
    "june juni juin junio giugno junho июнь июня",
    "july juli juillet julio luglio julho июль июля",
    "august aout agosto augustus augusti agustus август августа",
    "september septembre septiembre settembre setembro сентябрь сентября",
    "october oktober octobre octubre ottobre outubro октябрь октября",
    "november novembre noviembre novembro ноябрь ноября",
    "december dezember decembre diciembre dicembre dezembro desember декабрь декабря",
)
_WEEKDAYS = (
    "monday mon mo lun seg пн",
    "tuesday tue di mar ter вт",
    "wednesday wed mi mer mie qua ср",
    "thursday thu do jeu jue gio qui чт",
    "friday fri fr ven vie sex пт",
    "saturday sat sa sam sab сб",
    "sunday sun so dim dom вс",
)

MORNING = frozenset(("am", "sa", "上午", "午前", "오전"))
AFTERNOON = frozenset(("pm", "ch", "下午", "午後", "오후"))


def _plain(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", word) if not unicodedata.combining(char))


@lru_cache(maxsize=256)
def month_number(word: str) -> int | None:
    """From a month's name, or from three letters or more that begin only one month's."""
    plain = _plain(word)
    fitting = [n for n, names in enumerate(_MONTHS, 1) if f" {plain}" in f" {_plain(names)}"]
    return fitting[0] if len(plain) >= 3 and len(fitting) == 1 else None


def nearest_month(word: str) -> str | None:
    """The name that `word` misspells."""
    return next(iter(get_close_matches(_plain(word.lower()), " ".join(_MONTHS).split(), 1, cutoff=0.8)), None)


def weekday_number(word: str) -> int | None:
    """Monday is 0."""
    plain = _plain(word)
    return next((n for n, names in enumerate(_WEEKDAYS) if plain in names.split()), None)
