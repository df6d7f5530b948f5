"""What a command returns: its tables by name, its findings in words, and a way to save them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from baserate.analysis.output import write_tables
from baserate.experiments.journal import Mode
from baserate.experiments.progress import working
from baserate.experiments.staging import staged

MODE_WARNINGS = {
    "simulated": "SIMULATED DATA: no person gave these responses.",
    "pilot": "PILOT DATA: these sessions are no part of the study's sample.",
}


class Results(Mapping[str, pd.DataFrame]):
    """`results.transfer` and `results["transfer"]` are the DataFrame of `tables/transfer.csv`."""

    def __init__(
        self,
        command: str,
        parts: Iterable[tuple[str, pd.DataFrame]],
        findings: dict[str, list[str]],
        mode: Mode,
        write_report: Callable[[Path], None],
        remarks: Sequence[str] = (),
        sources: Sequence[Path] = (),
        warning: str = "",
    ) -> None:
        """`parts` of one name are joined into one table. `sources` are never written over."""
        self.findings, self.mode = findings, mode
        self._warning = warning or MODE_WARNINGS.get(mode, "")
        self.report: Path | None = None
        self._command, self._write_report = command, write_report
        self._remarks, self._sources = remarks, sources
        named: dict[str, list[pd.DataFrame]] = {}
        for name, part in parts:
            named.setdefault(name, []).append(part.assign(mode=mode))
        self._tables = {name: pd.concat(own, ignore_index=True) for name, own in named.items()}

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._tables[name]

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables = vars(self).get("_tables", {})
        if name not in tables:
            raise AttributeError(
                f"These results have no table '{name}', only: {', '.join(tables)}."
            )
        return tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._tables]

    def __repr__(self) -> str:
        lines = [self._warning] if self._warning else []
        for name, sentences in self.findings.items():
            lines += [name, *(f"  {sentence}" for sentence in sentences)]
        lines += [f"Note: {remark}" for remark in self._remarks]
        if self.report:
            lines.append(f"Report: {self.report}")
        return "\n".join(lines)

    @working("Writing")
    def save(self, out: str | Path) -> Path:
        """Write `report.html`, `tables/` and `figures/`, and return the report's path."""
        folder = Path(out).expanduser()
        with staged(folder, self._command, protect=self._sources) as stage:
            write_tables(self._tables, stage / "tables")
            self._write_report(stage)
        self.report = folder.absolute() / "report.html"
        return self.report
