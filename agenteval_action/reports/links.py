"""Addresses for a report. They come from the door, never from the results, which a fork may have written."""

from typing import NamedTuple
from urllib.parse import quote


class Links(NamedTuple):
    repository_url: str | None = None
    commit: str | None = None
    run_url: str | None = None

    def to_line(self, file: str, line: int | None) -> str | None:
        if not (self.repository_url and self.commit and file) or file.startswith("/") or ".." in file.split("/"):
            return None
        # GitHub shows a CSV as a table, where a line cannot be linked.
        view = "?plain=1" if file.lower().endswith((".csv", ".tsv")) else ""
        return f"{self.repository_url}/blob/{self.commit}/{quote(file)}{view}{f'#L{line}' if line else ''}"

    def if_ours(self, url: str | None) -> str | None:
        if url and self.repository_url and url.startswith(f"{self.repository_url}/") and ".." not in url:
            return quote(url, safe="/:%@+") if "%2e" not in url.lower() else None
        return None
