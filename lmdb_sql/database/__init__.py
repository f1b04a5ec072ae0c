"""Opening a store, running statements on it, and keeping its format current."""
