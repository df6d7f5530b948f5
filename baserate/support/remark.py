"""A sentence about the input, with the part of it that may be shown to anyone."""

from typing import Self


class Remark(str):
    """As text it is the whole remark, for the researcher's own screen and private tables.

    `shareable` holds only our own words, counts and names from the study file. `private` holds
    what could identify someone: IDs, file names, and anything that a person typed. Output that is
    meant for sharing shows `shareable` alone, and nothing of a remark that is a plain `str`.
    """

    shareable: str
    private: str

    def __new__(cls, shareable: str, private: str = "") -> Self:
        remark = super().__new__(cls, f"{shareable} {private}".strip())
        remark.shareable, remark.private = shareable, private
        return remark
