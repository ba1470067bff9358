"""Each module is a suite: it has `cases(options)`, which yields the queries to time."""
