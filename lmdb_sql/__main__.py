from lmdb_sql.cli import main

main()
