"""Questions to a model. Each binds its values and calls a macro of `schema/answers/`."""
