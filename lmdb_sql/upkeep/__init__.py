"""Looking after a store over the years: removing, compacting and checking."""
