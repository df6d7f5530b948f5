"""What the command line and the public functions share: printing, the version, wrong arguments."""

import io
import os
import pickle
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from checkout import ROOT

import baserate
from baserate.arguments import explaining_wrong_types
from baserate.console import print_symbols_plainly


def printed(monkeypatch, text, encoding, name="stdout"):
    streams = {key: io.TextIOWrapper(io.BytesIO(), encoding) for key in ("stdout", "stderr")}
    with monkeypatch.context() as patch:
        for key, stream in streams.items():
            patch.setattr(sys, key, stream)
        print_symbols_plainly()
        print(text, end="", file=streams[name], flush=True)
    return streams[name].buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "“CI −0.22” ± ρ, BF₁₀… Jö Жи"),
        ("cp1252", "“CI -0.22” ± rho, BF10… Jö \\u0416\\u0438"),
        ("cp437", '"CI -0.22" ± rho, BF10... Jö \\u0416\\u0438'),
        ("cp850", '"CI -0.22" ± rho, BF10... Jö \\u0416\\u0438'),
        ("ascii", '"CI -0.22" +/- rho, BF10... J\\xf6 \\u0416\\u0438'),
    ],
)
def test_no_character_is_lost_in_a_narrow_encoding(monkeypatch, encoding, expected, stream):
    assert printed(monkeypatch, "“CI −0.22” ± ρ, BF₁₀… Jö Жи", encoding, stream) == expected


def test_every_symbol_in_our_findings_has_a_plain_spelling(monkeypatch):
    folders = ["analysis/report", "analysis/fitting", "analysis/power", "baserate/commands"]
    files = [file for folder in folders for file in (ROOT / folder).glob("*.py")]
    used = {character for file in files for character in file.read_text(encoding="utf-8")}
    symbols = {character for character in used if not "À" <= character <= "ž"}  # not authors' names
    assert "−" in symbols
    assert [s for s in symbols - {"\\"} if "\\" in printed(monkeypatch, s, "ascii")] == []


def test_the_command_spells_out_a_minus_sign_in_an_error():
    command = [sys.executable, "-m", "baserate", "posterior"]
    rates = ["--prior", "−2%", "--hit-rate", "0.8", "--false-alarm-rate", "0.1"]
    done = subprocess.run(
        command + rates, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert b"'-2%' is not between 0 and 1" in done.stderr


def test_the_version_is_the_projects_and_loads_no_pandas():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    command = [sys.executable, "-X", "importtime", "-m", "baserate", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (done.stdout, baserate.__version__) == (f"baserate {version}\n", version)
    assert "pandas" not in done.stderr


@pytest.mark.parametrize(
    ("name", "arguments", "culprit"),
    [
        ("new", [{}], "file"),
        ("status", [None], "data"),
        ("run", ["casscells", 7], "participant"),
        ("simulate", ["casscells", "many"], "participants"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(tmp_path, monkeypatch, name, arguments, culprit):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(baserate.BaserateError, match=f"`{culprit}` must be"):
        getattr(baserate, name)(*arguments)


def test_a_fault_of_our_own_is_not_blamed_on_the_arguments():
    @explaining_wrong_types
    def faulty(paths: str | list[Path], margin: float = 0.1):
        return len(margin)

    with pytest.raises(TypeError, match="has no len"):
        faulty([Path("a")], 1)
    with pytest.raises(TypeError, match="unexpected keyword"):
        faulty("a", margins=1)
    with pytest.raises(baserate.BaserateError, match="list with an item of the wrong type"):
        faulty([3])


def test_a_public_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(baserate.new)) is baserate.new
