version: "2"
run:
  build-tags:
    - integration
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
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
    # Imports point down the layers of docs/design/architecture.md. Each rule denies the layers above its own.
    depguard:
      rules:
        command:
          files:
            - ${base-path}/internal/command/**
            - "!$test"
          deny:
            - &cli {pkg: github.com/brood/brood/pkg/cli$, desc: imports point down}
        present:
          files:
            - ${base-path}/internal/present/**
            - "!$test"
          deny:
            - *cli
            - &command {pkg: github.com/brood/brood/internal/command, desc: imports point down}
        analysis:
          files:
            - ${base-path}/internal/analysis/**
            - "!$test"
          deny:
            - *cli
            - *command
            - &present {pkg: github.com/brood/brood/internal/present, desc: imports point down}
        coordinator:
          files:
            - ${base-path}/coordinator/**
            - "!$test"
          deny:
            - *cli
            - *command
            - *present
            - &analysis {pkg: github.com/brood/brood/internal/analysis, desc: imports point down}
        worker:
          files:
            - ${base-path}/worker/**
            - "!$test"
          deny:
            - *cli
            - *command
            - *present
            - *analysis
            - &coordinator {pkg: github.com/brood/brood/coordinator, desc: imports point down}
        work:
          files:
            - ${base-path}/internal/work/**
            - "!$test"
          deny:
            - *cli
            - *command
            - *present
            - *analysis
            - *coordinator
            - &worker {pkg: github.com/brood/brood/worker, desc: imports point down}
        library:
          files:
            - ${base-path}/pkg/**
            - ${base-path}/proto/**
            - "!${base-path}/pkg/cli/**"
            - "!$test"
          deny:
            - *cli
            - *command
            - *present
            - *analysis
            - *coordinator
            - *worker
            - &work {pkg: github.com/brood/brood/internal/work, desc: imports point down}
        base:
          files:
            - ${base-path}/internal/base/**
            - "!$test"
          list-mode: lax
          allow:
            - github.com/brood/brood/internal/base
          deny:
            - {pkg: github.com/brood/brood, desc: imports point down}
        science:
          files:
            - ${base-path}/pkg/**
            - "!${base-path}/pkg/{cli,client}/**"
          deny:
            - {pkg: github.com/brood/brood/proto, desc: the science needs no gRPC}
            - {pkg: github.com/brood/brood/internal/base/join, desc: the science needs no gRPC}
            - {pkg: google.golang.org/grpc, desc: the science needs no gRPC}
            - {pkg: go.etcd.io/bbolt, desc: the science needs no store}
            - {pkg: github.com/prometheus, desc: the science needs no Prometheus}
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
