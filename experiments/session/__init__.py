"""One participant's way through a study, whichever front end shows it."""
