"""Run as a program: turns any plan that MPXJ reads into MS Project XML."""

import sys
from importlib import import_module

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
    jpype.JClass("org.mpxj.mspdi.MSPDIWriter")().write(project, xml)
    return 0


if __name__ == "__main__":
    sys.exit(convert(*sys.argv[1:]))
