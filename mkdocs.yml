site_name: lmdb-sql
site_description: N-gram language models in one DuckDB file
exclude_docs: |
  *.py
  __pycache__/

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Interfaces:
      - Command line: cli.md
      - Python: python.md
      - API reference: api.md
      - SQL: sql.md
      - Serving: serving.md
  - Text:
      - Input: input.md
      - Tokenizers: tokenizers.md
      - Your own data: own-data.md
      - Slices and weights: slices.md
      - The store: store.md
  - Models:
      - Smoothing, pruning and mixing: models.md
      - Model files: model-files.md
      - KenLM's binary files: kenlm-files.md
      - Groups: groups.md
      - Scaling: scaling.md
  - Tasks:
      - Filling and correcting: decoding.md
      - Writing: writing.md
      - Jobs: jobs.md
      - Filtering: filtering.md
      - Switching: switching.md
  - Background:
      - Mathematics: mathematics.md
      - Performance: performance.md
      - Architecture: architecture.md

# With --strict, each of these fails the build.
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc:
      permalink: true
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_", "!^(backend|database)$"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_overloads: false
            show_root_heading: true
            show_source: false
