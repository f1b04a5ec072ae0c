"""The API: `Store`, `Model` and `LoadedModel`, and the maintenance of a store."""
