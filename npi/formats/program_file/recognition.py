"""What the head of a file says about it, before anything is parsed."""

import re

from npi.formats.input_file import InputFile

REVISION_COMMENT = "# Exported by npi from revision "
_KEYS = "format|id|start|tasks|plans|phases|criteria|product_groups"


def is_program_file(source: InputFile) -> bool:
    """A table's notes, a title row or an XML note may also hold a line such as `start: soon`."""
    head = source.head.lstrip()
    if re.match(r"(\[\s*)?\{", head):
        return bool(re.search(rf"""[{{,]\s*["']?({_KEYS})["']?\s*:""", head))
    first = re.search(r"(?m)^[ \t]*(?!#|---|```|%YAML)(\S.*)", head)
    if head.startswith(("<", "PK\x03")) or (first and re.match(r"[^:]*[,;\t]|gantt$|%%", first[1].rstrip())):
        return False
    return bool(re.search(rf"""(?m)^ {{0,8}}(- )?["']?({_KEYS})["']? *:(\s|$)""", head))


def exported_revision(source: InputFile) -> str | None:
    found = re.match(rf"{REVISION_COMMENT}([0-9a-f]{{64}})", source.head)
    return found[1] if found else None
