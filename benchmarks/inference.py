"""Measures coverage, false positives and the recovery of accounts, on the tests' cohorts.

With the argument `floor`, it measures the intervals and tests near the floor of a scale instead.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

import baserate

TESTS = Path(__file__).resolve().parents[1] / "tests"
DATA = TESTS.parents[1] / "shared" / "data"  # other labs', where they are at hand
COHORTS, PEOPLE = 2000, 500
SIZES = (10, 15, 20, 30, 50, 100, 200)


def near_the_floor() -> None:
    """Tables of coverage and false positives near the floor, and of widths away from it."""
    import floor

    near, ordinary = dict(floor.FLOOR), dict(floor.ORDINARY)
    if DATA.is_dir():
        scored = baserate.analyze(DATA / "stengard-2022-part.csv", unit="proportion").answers
        shares = scored.groupby(["condition", "participant"])["correct"].mean()
        estimates = baserate.analyze(DATA / "micallef-2012.csv", unit="proportion").answers
        rare = baserate.analyze(DATA / "dome-wills-2025.csv").shares.groupby("probe")["rare_share"]

        def resampled(scores: Any) -> Any:
            return floor.Population(scores.dropna().to_numpy(float))

        near["Stengård, probabilities"] = resampled(shares["probability"])
        near["Micallef, answers"] = resampled(estimates["estimate"])
        near["Dome & Wills, PC"] = resampled(rare.get_group("PC"))
        ordinary["Stengård, frequencies"] = resampled(shares["frequency"])
        for probe in ("PC+PR", "I"):
            ordinary[f"Dome & Wills, {probe}"] = resampled(rare.get_group(probe))

    def table(title: str, cells: dict[str, list[str]]) -> None:
        print(f"\n| {title} | n = {' | '.join(map(str, SIZES))} |\n|{'---|' * (len(SIZES) + 1)}")
        for name, row in cells.items():
            print(f"| {name} | {' | '.join(row)} |", flush=True)

    def rejected(design: Any, population: Any) -> list[str]:
        return [f"{100 * floor.rates(design, population, n, COHORTS)[1]:.1f}" for n in SIZES]

    for design in floor.DESIGNS:
        title = f"True nulls rejected, %: {design.__name__.replace('_', ' ')}"
        table(title, {name: rejected(design, own) for name, own in near.items()})
    mirrored = {name: rejected(floor.one_group, own.mirrored) for name, own in near.items()}
    table("True nulls rejected, %: one group, mirrored at the ceiling", mirrored)
    widths = {
        name: [f"{floor.width_beside_t(own, n, COHORTS):.2f}" for n in SIZES]
        for name, own in (ordinary | near).items()
    }
    table("Mean width over that of the t interval", widths)


def main() -> None:
    sys.path[:0] = [
        str(TESTS / "helpers"),
        *(str(TESTS / "analysis" / part) for part in ("stats", "claims")),
    ]
    if "floor" in sys.argv:
        near_the_floor()
        return
    from cohorts import GRID, RULES, reasoners
    from test_coverage import INTERVALS, covered
    from test_false_positives import null_p_values

    rng = np.random.default_rng(2022)
    for grid in (GRID, GRID[[0, 1, 6, 9, 15, 16, 27, 28, 33]]):
        for name, rule in {**RULES, "unclassified": None}.items():
            table = reasoners(rule, PEOPLE, rng, noise=0.3, grid=grid)
            accounts = baserate.analyze(table).accounts["account"].str.split(" | ", regex=False)
            alone, among = np.mean([(own == [name], name in own) for own in accounts], axis=0)
            print(f"{len(grid)} problems, {name}: {alone:.1%} alone, {among:.1%} with ties")
    if "accounts" in sys.argv:
        return
    for interval in INTERVALS:
        print(f"{interval.__name__}: covers {covered(interval, COHORTS) / COHORTS:.1%}", flush=True)
    ours, pooled = (np.array(list(null_p_values(COHORTS))) < 0.05).mean(axis=0)
    print(f"False positives: {ours:.2%}, and {pooled:.2%} for a binomial test on pooled trials")


if __name__ == "__main__":
    main()
