"""The data folder. Other code needs three things of it:

- Enrol: `enrolment.enrol` starts a session's journal, and `enrolment.readmit` resumes one.
- Append: `JournalWriter.append` stores one event. A `Session` calls it from `submit`.
- Load: `find_sessions.load_sessions` reads the sessions in whatever `file_search.search` found.

The journals are the record. The CSV files and the index of assignments are derived from them.
"""
