"""The bundled studies as a table."""

import pandas as pd

from baserate.stimuli.bundled import listings


def studies() -> pd.DataFrame:
    """Each bundled study's name, title, question, citation and the minutes to allow for it."""
    return pd.DataFrame(listings())
