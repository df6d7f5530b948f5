"""The data folder: journals, enrolment, notes and withdrawals."""
