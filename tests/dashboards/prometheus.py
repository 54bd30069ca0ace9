"""Backfills Prometheus with recorded series."""

import subprocess

EPOCH = 1_699_999_200  # the start of one of Prometheus's two-hour blocks


def backfill(series, folder):
    """`series` maps selectors to one value a minute from EPOCH on, None where there is none."""
    source = folder / "samples.txt"
    source.write_text("".join(
        f"{name} {value} {EPOCH + 60 * minute}\n" for name, values in series.items()
        for minute, value in enumerate(values) if value is not None) + "# EOF\n")
    subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", "--quiet", source,
                    folder / "data"], check=True)
