"""Opens a store's file, runs statements on it and reads its catalog.

A process has one `SharedConnection` for each file. Every `connect` makes a `Database`, which
borrows `Session`s from it. The modules named `dialect` serve SQLAlchemy.
"""
