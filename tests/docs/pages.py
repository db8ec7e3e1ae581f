"""Reading the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose_of(path):
    return re.sub(r"(?ms)^```.*?^```$", "", path.read_text(encoding="utf-8"))


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def blocks(text):
    """Each fenced block's language and content."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text)


def section(text, heading):
    return re.search(rf"(?ms)^#+ {re.escape(heading)}\n(.*?)(?=^#+ |\Z)", text)[1]


def rows(text):
    """The cells of each table row that begins with code."""
    lines = (line for line in text.splitlines() if line.startswith("| `"))
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def code_in(text):
    return re.findall(r"`([^`]+)`", text)


def first_column(text):
    return {name for row in rows(text) for name in code_in(row[0])}
