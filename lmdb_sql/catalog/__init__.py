"""What a store holds by name: corpora, models, the kinds of each, and their views and macros."""
