# The hooks use the tools that `make lint` installs, so their versions are those of CI.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: layers
        name: import layers
        entry: .venv/bin/lint-imports --no-cache
        language: system
        files: ^lmdb_sql/.*\.py$
        pass_filenames: false
      - id: sql
        name: sqlfluff
        entry: .venv/bin/python .ci/lint_sql.py lint
        language: system
        files: ^schema/.*\.sql$
