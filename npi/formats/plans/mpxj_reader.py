"""MS Project's own files (.mpp) and Primavera's (.xer), which the optional `mpxj` package turns into XML."""

import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from npi.formats.input_file import OLE_SIGNATURE, InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans.mpxj_converter import NO_JAVA
from npi.formats.plans.mspdi import reader
from npi.model.diagnostics import Diagnostic, InputError

MAX_SECONDS = 300

_OR_XML = "or save the plan as MS Project XML"
_SPREADSHEET_STREAMS = ("Workbook", "EncryptedPackage")


def recognises(source: InputFile) -> bool:
    return source.head_bytes.startswith(OLE_SIGNATURE) or source.head.lstrip().startswith("ERMHDR")


def read(source: InputFile, options: PlanOptions) -> ParsedPlan:
    data = source.bytes()
    kind = "Primavera XER" if source.head.lstrip().startswith("ERMHDR") else "MS Project MPP"
    if "Props".encode("utf-16-le") not in data and any(
        n.encode("utf-16-le") in data for n in _SPREADSHEET_STREAMS
    ):
        message = "It is an old (.xls) or password-protected Excel workbook"
        raise source.error("unknown-format", message, "Save it as .xlsx or CSV, with no password.")
    if not (find_spec("mpxj") and find_spec("jpype")):
        message = f"It is in the format {kind}, which needs the mpxj package"
        raise source.error("needs-mpxj", message, f'Run pip install "npi[mpxj]", {_OR_XML}.')
    try:
        parsed = reader.read(InputFile.of_bytes(source.name, _as_xml(source, data)), options)
    except InputError as error:
        raise InputError(*map(_without_line, error.diagnostics)) from None
    diagnostics = tuple(map(_without_line, parsed.diagnostics))
    return replace(parsed, format=kind, diagnostics=diagnostics, place_of=lambda _: (source.name, None))


def _without_line(diagnostic: Diagnostic) -> Diagnostic:
    """The lines are those of the XML, which the user never sees."""
    return diagnostic.at(diagnostic.file)


def _as_xml(source: InputFile, data: bytes) -> bytes:
    """Java runs in a process of its own, which bounds its time and memory and keeps it out of a server."""
    with TemporaryDirectory() as folder:
        original, xml = Path(folder, "plan"), Path(folder, "plan.xml")
        original.write_bytes(data)
        command = [sys.executable, "-P", "-m", "npi.formats.plans.mpxj_converter", str(original), str(xml)]
        try:
            status = subprocess.run(command, capture_output=True, timeout=MAX_SECONDS, check=False).returncode
        except subprocess.TimeoutExpired:
            message = f"MPXJ did not read it within {MAX_SECONDS} seconds"
            raise source.error("too-large", message, f"Split it, {_OR_XML}.") from None
        if status == NO_JAVA:
            remedy = f"Install Java 11 or later (and set JAVA_HOME), {_OR_XML}."
            raise source.error("needs-java", "Reading it needs Java, which was not found", remedy)
        if status:
            message = "MPXJ cannot read it as a plan: it may be damaged, or protected by a password"
            raise source.error("unreadable", message, f"Check the file, {_OR_XML}.")
        return xml.read_bytes()
