"""Run as a program: turns any plan that MPXJ reads into MS Project XML."""

import sys
from importlib import import_module
from typing import Any

NO_JAVA, NOT_A_PLAN = 3, 4


def convert(original: str, xml: str) -> int:
    import jpype

    import_module("mpxj")  # puts its jars on the class path
    try:
        jpype.startJVM("-Xmx2g", "-Djava.awt.headless=true")
    except (jpype.JVMNotFoundException, jpype.JVMNotSupportedException, OSError, RuntimeError):
        return NO_JAVA
    project = jpype.JClass("org.mpxj.reader.UniversalProjectReader")().read(original)
    if project is None:
        return NOT_A_PLAN
    write_xml(project, xml)
    return 0


def write_xml(project: Any, xml: str) -> None:
    import jpype

    for task in project.getTasks():
        if task.getExternalTask():  # the writer would drop it, though its successors wait for it
            task.setExternalTask(False)
            task.setTaskMode(jpype.JClass("org.mpxj.TaskMode").MANUALLY_SCHEDULED)
    writer = jpype.JClass("org.mpxj.mspdi.MSPDIWriter")()
    writer.setWriteTimephasedData(True)  # only they hold a task's splits
    writer.write(project, xml)


if __name__ == "__main__":
    sys.exit(convert(*sys.argv[1:]))
