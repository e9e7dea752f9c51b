"""`mlstm cluster`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from market.clusters.model import SeriesClustersFit

EXAMPLES = 5


def _column(help_text: str) -> object:
    return typer.Option(metavar="COLUMN", help=help_text)


def cluster(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table of series, wide or long.")],
    series: Annotated[
        str | None, _column("The series' names. Given alone, each row is a series.")
    ] = None,
    time: Annotated[str | None, _column("The dates, years or steps. Default: the first.")] = None,
    value: Annotated[str | None, _column("The values of a long table.")] = None,
    max_clusters: Annotated[int, typer.Option(help="The most groups.")] = 20,
    mixed: Annotated[
        bool, typer.Option("--mixed", help="Let a series follow different curves in turn.")
    ] = False,
    seed: Annotated[int, typer.Option(help="The seed of the search for groups.")] = 0,
    folder: Annotated[
        Path | None, typer.Option("--to", metavar="DIR", help="Write the tables here, as Parquet.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of a text file, such as cp1252.")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 01/02/2024.")
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None, typer.Option(help="The decimal mark, to read 1,234.")
    ] = None,
) -> None:
    """Group any series that behave alike. The number of groups is inferred."""
    from flows.cli.terminal import say
    from flows.progress import stage_progress
    from market import SeriesClusters
    from preprocessing import FileStyle, SeriesLayout, read_series

    model = SeriesClusters(max_clusters, seed, mixed)
    style = FileStyle(encoding=encoding, date_order=date_order, decimal=decimal, sheet=sheet)
    frame = read_series(file, SeriesLayout(series, time, value), style)
    frame = frame.dropna(how="all", axis="columns")
    with stage_progress("cluster") as progress:
        fit = model.fit(frame, progress)

    say(f"Series: {frame.shape[1]:,}. Times: {len(frame):,}. Groups: {len(fit.clusters)}.")
    _print_groups(fit)
    if len(fit.clusters) == max_clusters:
        say("Every allowed group is in use, so --max-clusters set their number.")
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        fit.clusters.reset_index().to_parquet(folder / "clusters.parquet")
        fit.member_table().to_parquet(folder / "cluster_members.parquet")
        fit.curve_table().to_parquet(folder / "cluster_curves.parquet")
        say(f"The tables are in {folder.resolve()}.")
    else:
        say("Add --to DIR to save every series' membership and the curves.")


def _print_groups(fit: "SeriesClustersFit") -> None:
    from flows.cli.terminal import print_table

    members = fit.member_table().sort_values("probability", ascending=False, kind="stable")
    print_table(
        ["group", "series", "start", "end", "length scale", "noise", "surest members"],
        (
            [
                number,
                int(group["n_series"]),
                *(f"{level:.3g}" for level in fit.curves[number].iloc[[0, -1]]),
                *(f"{group[name]:.3g}" for name in ("length_scale", "noise")),
                ", ".join(members.loc[members["cluster"] == number, "series"].head(EXAMPLES)),
            ]
            for number, group in fit.clusters.iterrows()
        ),
    )
