"""What the speakers' spectra have in common, and whether chance would give the same."""

import pandas as pd

from infotalk.measures.spectra import MEASURES
from infotalk.report.findings.controls import TRACKS, measure_findings, measure_rows, no_pairs, verdict
from infotalk.report.sections import Details
from infotalk.report.wording import counted, interval, p_value
from infotalk.store.tables import Tables


def findings(tables: Tables, details: Details) -> list[str]:
    labels, used = MEASURES[0].labels, tables["pairs"]["pso"].count()
    if not used:
        return [no_pairs(tables, "Spectral overlap"), *_series(tables)]
    lines = measure_findings(tables, "pso", labels["pso"])
    shuffled = [row for row in measure_rows(tables, "pso") if row["control"] == "shuffle"]
    if shuffled and verdict(shuffled[0]) == "same" and shuffled[0]["r"] >= TRACKS:
        lines.insert(
            1, "Shuffling keeps each speaker's variance: here PSO mostly says how equal those are, not rhythm."
        )
    for name in ("pso_shape", "rp_mean"):
        lines += measure_findings(tables, name, labels[name], ["shuffle"])
    lines.append(f"These are from the column {details['spectra']['value']!r}, in {counted(used, 'pair')} of speakers.")
    return lines + _series(tables)


def _series(tables: Tables) -> list[str]:
    if "white_noise" not in tables:
        return []
    tests, noise = tables["stationarity"], tables["white_noise"].iloc[0]
    passed = tests["verdict"].isin(["stationary", "autocorrelated"]).groupby(tests["test"]).sum()
    lines = [
        f"The ADF test finds {passed['adf']:,} of {len(tests) // len(passed):,} series stationary, KPSS "
        f"{passed['kpss']:,} and Phillips-Perron {passed['pp']:,}. Ljung-Box finds {passed['ljung_box_lag1']:,} "
        "autocorrelated, where chance gives 5%."
    ]
    if pd.notna(noise["p"]):
        side = "slow" if noise["difference"] < 0 else "fast"
        told = f"has more power in {side} changes than" if noise["p"] < 0.05 else "cannot be told by its slope from"
        lines.append(
            f"The mean spectrum {told} white noise (slope {noise['slope']:.2f} against {noise['noise_slope']:.2f}; "
            f"difference {noise['difference']:+.2f}, {interval(noise['low'], noise['high'])}; {p_value(noise['p'])})."
        )
    return lines
