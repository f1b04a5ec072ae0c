"""Alembic migrations. Only they create or change the tables of a store."""
