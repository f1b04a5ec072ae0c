"""Opening a store, running statements on it, and keeping its format current.

A process has one `Owner` for each file. Every `connect` makes a `Database`, which borrows
`Session`s from that owner.
"""
