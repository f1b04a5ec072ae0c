"""Rows and tables as files. Nothing here knows of a store, except not to overwrite one."""
