import pandas as pd
import pytest

import baserate
from baserate import BaserateError
from baserate.analysis.fitting.table_fit import fit_table

PUBLISHED = {"c": 2.87, "P": 2.48, "phi": 4.42, "l_gain": 4.42, "l_weight": 0.222}
PUBLISHED |= {"l_ex": 1.13, "bias_salience": 0.401}


@pytest.fixture
def kruschke(shared):
    return shared / "published/kruschke-1996-exp1.csv", shared / "reference/kruschke-trials.csv"


def test_the_published_parameters_have_catlearns_error(kruschke):
    found = fit_table("exit-catlearn", *map(pd.read_csv, kruschke), held=PUBLISHED)
    assert found.rmse == pytest.approx(0.02375, abs=5e-6)


def test_exit_fits_kruschkes_table_as_well_as_in_catlearn(kruschke):
    results = baserate.fit(kruschke, model="exit")
    [fit] = results.table_fits.itertuples()
    assert fit.rmse <= 0.0225
    assert (fit.free_parameters, fit.cells, fit.orders) == (7, 36, 56)
    status = results.table_parameters.set_index("parameter").status
    assert status["phi"] == "pinned down" != status["l_ex"]
    assert "fits" not in results


def test_a_study_alone_is_fitted_to_its_published_choices():
    results = baserate.fit(study="kruschke-1996", model=["exit", "delta"], starts=2)
    cells = results.table_cells.set_index(["model", "probe", "choice"]).sort_index()
    assert cells.observed["exit", "PC+PR", "R"] == 0.612
    assert cells.bayes["exit", "I", "C"] == pytest.approx(0.75, abs=0.01)
    assert cells.predicted["exit", "PC+PR", "R"] > 0.5
    assert results.table_fits.set_index("model").rmse.idxmin() == "exit"


def test_the_groups_table_is_the_one_that_analyze_gives(tmp_path):
    baserate.simulate("medin-edelson", 6, seed=1, data=tmp_path)
    results = baserate.fit(tmp_path, model="bayes")
    expected = baserate.analyze(tmp_path).transfer
    for cells in (results.table_cells, results.patterns):
        assert cells[["probe", "choice"]].equals(expected[["probe", "choice"]])
        assert list(cells.observed) == pytest.approx(list(expected.observed))
        assert list(cells.bayes) == pytest.approx(list(expected.bayes))


def test_a_table_from_a_german_spreadsheet_is_read(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("c;Probe;r\n90%;pr + pc;10%\n0,9;I;n/a\n", "utf-8-sig")
    results = baserate.fit(path, study="dome-wills-2025", model="bayes")
    assert list(results.table_cells.observed) == [0.9, 0.1, 0.9]
    assert results.table_parameters.estimate.item() == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("probe,C,R\nI,74.6,17.4", "line 2, column 'C': '74.6' is not a proportion"),
        ("probe,C,R\nI,.162,.35", "add up to only 0.512"),
        ("probe,C,R\nI,.8,.4", "add up to 1.2"),
        ("probe,C,R\nI+PCo,.6,.4", "'I[+]PCo' is not in this design"),
        ("probe,C,Co\nI,.6,.4", "'Co' is not a choice on I"),
        ("probe,C\nPC+PR,.6\nPR+PC,.5", "twice"),
        ("probe,C,C\nI,.6,.4", "same heading"),
        ("condition,probe,C\nfast,I,.6", "no condition 'fast'"),
        ("probe,C,R", "no figures"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(BaserateError, match=message):
        baserate.fit(tmp_path / "table.csv", study="dome-wills-2025", model="bayes")


@pytest.mark.parametrize("name", ["titled.csv", "titled.xlsx"])
def test_a_table_may_have_a_title_or_be_a_workbook(tmp_path, name):
    rows = pd.DataFrame(
        [["Table 2", "", ""], [""] * 3, ["Probe", "C", "R"], ["I", 0.6, 0.3], ["PC+PR", 0.4, 0.6]]
    )
    save = rows.to_excel if name.endswith("xlsx") else rows.to_csv
    save(tmp_path / name, header=False, index=False)
    cells = baserate.fit(tmp_path / name, study="dome-wills-2025", model="bayes").table_cells
    assert list(cells.observed) == [0.6, 0.3, 0.4, 0.6]
