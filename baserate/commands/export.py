from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import baserate
from baserate.commands import options
from baserate.commands.reading import Reading, reads_data


@reads_data
def export(
    reading: Reading,
    paths: options.Paths,
    format: Annotated[Literal["csv", "xlsx", "bids"], Option(case_sensitive=False)] = "csv",
    out: options.Out = Path("export"),
    tolerance: options.Tolerance = None,
    identifiable: Annotated[
        bool, Option("--identifiable", help="Keep IDs, clock times and free text in BIDS too.")
    ] = False,
) -> None:
    """Write tidy data with a codebook, as CSV, XLSX or BIDS."""
    tables = baserate.export(
        paths, **reading, format=format, out=out, tolerance=tolerance, identifiable=identifiable
    )
    sizes = ", ".join(
        f"{name} {len(rows):,}" for name, rows in tables.items() if name != "codebook"
    )
    [mode] = tables["participants"]["mode"].unique()
    print(f"Exported {mode} data to {out}. Rows: {sizes}.")
    for remark in tables.remarks:
        print(f"Note: {remark}")
    if format != "bids" or identifiable:
        print("This export is private. To share data, use --format bids without --identifiable.")
