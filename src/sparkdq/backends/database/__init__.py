"""Run a plan inside the database that holds its tables. What cannot run there exactly runs embedded."""
