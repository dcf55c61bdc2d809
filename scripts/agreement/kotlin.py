"""Kotlin, by its compiler's K1 front end. Needs `java`, and KOTLIN_HOME. Java files are context."""

import os
from pathlib import Path

from references import PROGRAMS, printed_by
from truth import Truth


def truth(checkout: Path) -> Truth:
    libraries = Path(os.environ["KOTLIN_HOME"], "lib")
    java = ["java", "-cp", libraries / "kotlin-compiler.jar", PROGRAMS / "KotlinReferences.java"]
    return printed_by([*java, libraries / "kotlin-stdlib.jar"], checkout)
