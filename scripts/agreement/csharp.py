"""C#, by the Roslyn in the .NET SDK. Needs `dotnet`. All files are compiled as one assembly."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from references import PROGRAMS, printed_by, sources
from truth import Truth


def truth(checkout: Path) -> Truth:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("CSharpReferences.cs", "CSharpReferences.csproj"):
            shutil.copy(PROGRAMS / name, folder)
        build = ["dotnet", "build", "--disable-build-servers", "--source", ".", "-o", "out"]
        subprocess.run(build, cwd=folder, check=True)
        program = Path(folder, "out", "CSharpReferences.dll")
        return printed_by(["dotnet", program, *sources(checkout, ".cs")], checkout)
