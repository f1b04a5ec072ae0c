"""The files that DuckDB keeps beside a store."""

from pathlib import Path


def logs_of(store: Path) -> list[Path]:
    """As DuckDB names them. It takes a ? for the start of a URL's query."""
    before, mark, after = str(store).partition("?")
    return [Path(f"{before}.wal{end}{mark}{after}") for end in ("", ".checkpoint", ".recovery")]
