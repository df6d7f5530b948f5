"""From each participant's scores to a verdict on each of a study's claims."""
