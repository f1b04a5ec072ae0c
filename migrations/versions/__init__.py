"""One file a revision, named for it: `0001_first_tables.py` is revision 0001."""
