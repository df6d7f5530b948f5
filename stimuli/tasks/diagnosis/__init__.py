"""The diagnosis task, as a study file defines it: `kind = "diagnosis"`."""
