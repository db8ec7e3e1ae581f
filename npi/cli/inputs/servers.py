"""Reading the values of `--servers`."""

from datetime import date

import typer

from npi.cli.options import parsing

_MAX_DIGITS = 9


def pool_total(text: str) -> tuple[str, int]:
    """From `96` or `gpu=96`."""
    from npi.model.plan.tasks import DEFAULT_POOL

    pool, _, number = (part.strip() for part in text.rpartition("="))
    if not number.isdecimal() or len(number) > _MAX_DIGITS:
        message = f'"{text}" is not a number of servers. Write it like 96, or gpu=96 for a pool.'
        raise typer.BadParameter(message, param_hint="--servers")
    return pool or DEFAULT_POOL, int(number)


def delivery(text: str, today: date) -> dict[str, object]:
    """From `96` or `gpu=96@2027-04-05`, as an entry of a program's `servers`."""
    from npi.model.dates import date_of, parse_moment

    total, dated, when = text.partition("@")
    pool, count = pool_total(total)
    with parsing("--servers"):
        since = parse_moment(when) if dated else today
    return {"pool": pool, "count": count, "from": date_of(since)}
