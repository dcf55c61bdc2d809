"""The table in docs/performance.md. A row's method starts with the name of its benchmark."""

from benchmarks.run import Figure
from scratch import REPOSITORY

PAGE = REPOSITORY / "docs/performance.md"


def row(figure: Figure) -> str:
    """Without its method."""
    target = f"{figure.target}, **missed**" if figure.is_missed else figure.target
    cells = (figure.name, figure.measured, figure.beside, target)
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def rows_of(benchmark: str) -> list[str]:
    rows = map(_cells, PAGE.read_text("utf-8").splitlines())
    return [cells[0] for cells in rows if cells and cells[-1].startswith(f"`{benchmark}`")]


def rewrite(figure: Figure) -> None:
    lines = [
        f"{row(figure)} {_cells(line)[-1]} |" if _cells(line)[:1] == [figure.name] else line
        for line in PAGE.read_text("utf-8").splitlines()
    ]
    PAGE.write_text("\n".join(lines) + "\n", "utf-8")


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")[1:-1]]
