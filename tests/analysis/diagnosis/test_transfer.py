"""Choices on transfer cases: pooled over pairs, with the participant as the unit."""

import pandas as pd
import pytest
from made_up import block, choosers, person
from scipy import stats
from statsmodels.stats.multitest import multipletests

import baserate


def choices(results, probe, column="observed"):
    return dict(results.transfer.set_index(["probe", "choice"])[column][probe])


def test_two_pairs_are_pooled_by_role():
    transfer = {
        "PC1+PR1": "R1 R1 C2 C1",
        "PR2+PC2": "R2 R1 R1 R2",
        "PC1+PR2": "R2 R2 C1 R1",
        "PR1+PC2": "R1 C2 R1 C1",
        "I2+PC1": "C1 C1 C1 C2",
    }
    results = baserate.analyze(person("p", transfer, block(2)))
    assert choices(results, "PC+PR") == {"C": 1 / 8, "R": 4 / 8, "Co": 1 / 8, "Ro": 2 / 8}
    assert choices(results, "PC+PRo") == {"C": 2 / 8, "R": 1 / 8, "Co": 1 / 8, "Ro": 4 / 8}
    assert choices(results, "I+PCo") == {"C": 1 / 4, "R": 0, "Co": 3 / 4, "Ro": 0}
    probes = results.probes.set_index("probe")
    assert list(probes.rare_share[["PC+PR", "PC+PRo"]]) == pytest.approx([4 / 5, 4 / 6])
    assert probes.bayes["PC+PRo"] == pytest.approx(0.25)


def test_with_three_pairs_an_uninvolved_disease_is_a_choice_of_its_own():
    transfer = {"PC3+PR1": "C3 R1 R1 C2 R2 C1 R3 R1", "I2": "C2 C1 C3 R3"}
    results = baserate.analyze(person("p", transfer, block(3)))
    eighths = {"C": 1, "R": 1, "Co": 1, "Ro": 3, "other": 2}
    assert choices(results, "PC+PRo") == {choice: n / 8 for choice, n in eighths.items()}
    assert choices(results, "I") == {"C": 0.25, "R": 0, "Co": 0.5, "Ro": 0.25}
    for column in ("bayes", "bayes_maximising", "dirichlet", "beta_unknown", "beta_absent"):
        assert list(results.transfer.groupby("probe")[column].sum()) == pytest.approx([1, 1])


def test_timeouts_and_those_who_chose_neither_are_counted_and_left_out():
    responses = ["R1 R1 R1 C1", "R1 - - -", "C2 R2 C2 C2", "- - - -", "C1 C2 C2 C2"]
    people = [person(f"p{n}", {"PC1+PR1": r}, block(2)) for n, r in enumerate(responses)]
    results = baserate.analyze(pd.concat(people))
    assert choices(results, "PC+PR")["R"] == pytest.approx((0.75 + 1 + 0 + 0) / 4)
    assert set(results.transfer.n) == {4}
    [probe] = results.probes.itertuples()
    assert (probe.n, probe.n_neither, probe.timeouts) == (3, 1, 7)
    assert probe.rare_share == pytest.approx((0.75 + 1 + 0) / 3)
    assert (probe.ci_low, probe.ci_high) == (0, 1)


def test_direction_is_a_t_test_on_peoples_shares_adjusted_by_holm():
    rare = {"I1": [1, 2, 4, 3, 5, 2], "PC1": [1, 1, 2, 2, 1, 3], "PC1+PR1": [6, 9, 5, 7, 8, 6]}
    table = pd.concat(
        person(f"p{n}", {case: "R1 " * k[n] + "C1 " * (10 - k[n]) for case, k in rare.items()})
        for n in range(6)
    )
    results = baserate.analyze(table)
    p = [stats.ttest_1samp(counts, 5).pvalue for counts in rare.values()]
    assert list(results.probes.p) == pytest.approx(p)
    assert list(results.probes.p_adjusted) == pytest.approx(multipletests(p, method="holm")[1])
    # PC's posterior is near 0, which lapses alone would reject.
    matching = results.tests.query("family == 'matching'")
    assert dict(zip(matching["item"], matching.null, strict=True)) == pytest.approx(
        {"I": 0.25, "PC+PR": 0.25}
    )


def test_conditions_are_compared_by_welchs_test():
    first, second = [2, 4, 3, 5], [9, 5, 8, 10, 6]
    table = pd.concat([choosers(first, condition="a"), choosers(second, prefix="q", condition="b")])
    [contrast] = baserate.analyze(table).tests.query("family == 'contrasts'").itertuples()
    assert (contrast.condition, contrast.versus) == ("b", "a")
    assert contrast.estimate == pytest.approx(0.76 - 0.35)
    assert contrast.p == pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)


def test_a_design_with_other_base_rates_is_refused():
    table = person("p", {"I1": "C1"}, block(common=1) * 100)
    with pytest.raises(baserate.BaserateError, match="do not have the study's base rates"):
        baserate.analyze(table, study="dome-wills-2025")
