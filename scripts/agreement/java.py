"""Java, by javac's Tree API. Needs `java` 17 or later, and the libraries in CLASSPATH."""

from pathlib import Path

from references import PROGRAMS, printed_by, sources
from truth import Truth


def truth(checkout: Path) -> Truth:
    files = [file for file in sources(checkout, ".java") if not file.endswith("module-info.java")]
    return printed_by(["java", PROGRAMS / "JavaReferences.java", *files], checkout)
