"""What all packages share: errors, limits, results, the catalog's records and SQL templates."""
