import pytest

from baserate.support.textfile import read_text

TABLE = "participant,prior,hit_rate,false_alarm_rate,answer\np1,0.01,0.8,0.1,{}\n"


@pytest.mark.parametrize("typed", ["−5", "５０", "≈2", "Müller", "2 ‰", "¿qué?", "½"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_unusual_character_is_read_as_it_was_saved(tmp_path, typed, encoding):
    (tmp_path / "a.csv").write_bytes(TABLE.format(typed).encode(encoding))
    assert read_text(tmp_path / "a.csv", 1000) == TABLE.format(typed)


@pytest.mark.parametrize("typed", ["Müller", "2 ‰", "¿qué?", "5 €"])
def test_so_is_one_from_excel_on_windows(tmp_path, typed):
    (tmp_path / "a.csv").write_bytes(TABLE.format(typed).replace("\n", "\r\n").encode("cp1252"))
    assert read_text(tmp_path / "a.csv", 1000) == TABLE.format(typed)
