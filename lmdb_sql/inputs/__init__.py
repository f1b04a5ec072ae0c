"""Files, folders and tables as streams of passages. Nothing here knows of a store."""
