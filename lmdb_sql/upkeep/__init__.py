"""Looking after a store over the years: removing, compacting, checking and backing up."""
