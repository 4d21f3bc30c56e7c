version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      locale: ""
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
