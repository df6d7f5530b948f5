"""Rules that a study file must meet. A study stored in a journal is not held to them."""
