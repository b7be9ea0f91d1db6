version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports point down: cmd; then ingest, analytics and exports, none of which imports another; schema; sql; internal.
    depguard:
      rules:
        ingest:
          files: ["${config-path}/ingest/**", "!$test"]
          deny: [{pkg: almanac/analytics}, {pkg: almanac/exports}]
        analytics:
          files: ["${config-path}/analytics/**", "!$test"]
          deny: [{pkg: almanac/ingest}, {pkg: almanac/exports}]
        exports:
          files: ["${config-path}/exports/**", "!$test"]
          deny: [{pkg: almanac/ingest}, {pkg: almanac/analytics}]
        below-the-stages:
          files: ["${config-path}/schema/**", "${config-path}/sql/**", "${config-path}/internal/**"]
          deny: [{pkg: almanac/ingest}, {pkg: almanac/analytics}, {pkg: almanac/exports}]
        below-the-warehouse:
          files: ["${config-path}/sql/**", "${config-path}/internal/**"]
          deny: [{pkg: almanac/schema}]
        leaves:
          files: ["${config-path}/internal/**"]
          deny: [{pkg: almanac/sql}]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
