"""From tokens to a model: the order of the steps. Their SQL is in `schema/estimation/`."""
