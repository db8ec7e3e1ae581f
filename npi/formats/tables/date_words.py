"""The words in dates, in English and in the languages that exports are most often met in."""

import unicodedata

_MONTHS = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

WEEKDAY_NUMBERS = {word: number for number, name in enumerate(_WEEKDAYS) for word in (name, name[:3])}
MORNING = frozenset(("am", "sa", "上午", "午前", "오전"))
AFTERNOON = frozenset(("pm", "ch", "下午", "午後", "오후"))


def month_number(word: str) -> int | None:
    """From a month's name, or from three letters or more that begin only one month's."""
    plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
    fitting = [
        n for n, names in enumerate(_MONTHS, 1) if any(name.startswith(plain) for name in names.split())
    ]
    return fitting[0] if len(plain) >= 3 and len(fitting) == 1 else None
