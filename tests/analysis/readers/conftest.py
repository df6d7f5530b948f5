from pathlib import Path

import pytest

from baserate.analysis.readers.read import read_datasets

MAMMOGRAPHY = {"prior": "1%", "hit_rate": "80%", "false_alarm_rate": "9.6%"}


@pytest.fixture
def read_files(tmp_path, monkeypatch):
    """Writes files whose lines are set apart by |, and reads them with a mapping's keys.

    Answers are to the mammography problem and in percent, unless `constants` is given.
    """
    monkeypatch.chdir(tmp_path)

    def read(files, study=None, saved_as="utf-8", **mapping):
        files = files if isinstance(files, dict) else {"a.csv": files}
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(text.replace("|", "\n").encode(saved_as))
        if "constants" not in mapping and not any("symptoms" in text for text in files.values()):
            mapping = {"constants": MAMMOGRAPHY, "unit": "percent"} | mapping
        [dataset], _ = read_datasets(list(files), study=study, mapping=mapping)
        return dataset

    return read
