"""The SQL of lmdb-sql, as Jinja templates. docs/architecture.md is the map."""
