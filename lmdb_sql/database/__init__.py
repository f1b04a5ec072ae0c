"""Opening a store's file, and running statements on it.

A process has one `Owner` for each file. Every `connect` makes a `Database`, which borrows
`Session`s from that owner.
"""
