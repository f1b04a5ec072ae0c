"""Looking after a store: upgrading, removing, compacting, checking and backing up."""
