"""Models made from other models: mixed, or pruned by entropy."""
