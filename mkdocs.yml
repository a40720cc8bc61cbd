# Build with: python3 scripts/site.py
site_name: sparkdq
site_description: Data-quality checks with the same verdicts on Spark and, with no JVM, on Polars
use_directory_urls: false # So that the pages open from a folder too.
hooks: [scripts/manual/hooks.py]
extra_css: [assets/manual.css]
extra: {generator: false}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  icon: {logo: material/table-check}
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search:
      # A name such as `fail_df` stays whole. The search box splits at hyphens, so the index must too.
      separator: '[\s\-,:=/()\[\]"`]+|\.(?!\d)'
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            docstring_section_style: list
            extensions: [scripts/manual/docstrings.py]
            filters: ["!^_"]
            members_order: source
            separate_signature: true
            show_overloads: false
            show_signature_annotations: true
            line_length: 80
            merge_init_into_class: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            show_symbol_type_heading: true

nav:
  - Start:
      - Home: index.md
      - Tutorial: tutorial.md
      - The flights example: examples/flights/README.md
      - coming-from-sparkdq.md
      - Coming from other tools:
          - importing.md
          - importing-sql.md
          - from-dbt.md
          - from-soda.md
          - from-great-expectations.md
  - Guides:
      - Write checks:
          - Write a suite: short-suites.md
          - Find a check for a need: cookbook.md
          - Profile new data: profile.md
          - Get a suggested suite: suggest.md
          - Start a project: init.md
          - Use a data contract: data-contracts.md
      - Read data:
          - Read files: data-sources.md
          - Read cloud stores and databases: remote-sources.md
          - Gate an Iceberg table: iceberg.md
          - Check inside a database: databases.md
      - Act on results:
          - Find where the failures are: causes.md
          - Save good and bad rows: outputs.md
          - Replaying a quarantine: replay.md
          - Gate loads into a lakehouse: loads.md
          - Compare two tables: diff.md
          - Share an HTML report: html-report.md
          - Publish a project's site: site.md
          - Track runs and anomalies: history.md
          - Incremental runs: incremental.md
          - How anomalies are judged: anomalies.md
          - Get alerts: alerts.md
          - Detect drift: drift.md
      - Run in production:
          - Check many tables: projects.md
          - Run in pytest, CI or Airflow: recipes.md
          - Run in Dagster: dagster.md
          - Send lineage events: lineage.md
          - Run on a Spark cluster: spark-platforms.md
          - Check a stream: streams.md
  - Checks:
      - All checks: checks.md
      - rules.md
  - Reference:
      - command-line.md
      - suite-files.md
      - python-api.md
      - reports.md
      - sql.md
      - regular-expressions.md
      - typed-files.md
      - limits.md
      - Changelog: CHANGELOG.md
      - API reference:
          - api/running.md
          - api/results.md
          - api/exploring.md
          - api/custom-checks.md
          - api/errors.md
  - Design:
      - architecture.md
      - decisions.md
      - rewrites.md
      - dialects.md
      - testing.md
      - benchmarks.md
      - CONTRIBUTING.md
