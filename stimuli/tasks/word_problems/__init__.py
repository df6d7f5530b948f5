"""Word problems, as a study file defines them: `kind = "questionnaire"`."""
