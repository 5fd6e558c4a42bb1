version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godot
    - intrange
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        json:
          deny:
            - {pkg: encoding/json$, desc: use encoding/json/v2 with the options of internal/base/jsonopt}
        library:
          files: ["!**/cmd/**", "!**/bench/**", "!**/internal/cli/**", "!**/internal/output/report/**", "!**/internal/service/server/**", "!**/servertest/**", "!$test"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: the library has no commands}
            - {pkg: net/http, desc: the library has no web code}
            - {pkg: html/template, desc: the library draws nothing}
        learners:
          files: ["**/learn/**", "!$test"]
          deny:
            - {pkg: example.com/settle.git/game/, desc: a learner sees only its own actions and feedback}
        # Only its own layer and those above it may import a package; see docs/architecture.md.
        commands:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**",
          ]
          deny:
            - {pkg: example.com/settle.git/internal/cli, desc: it is in the commands layer}
        applications:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
          ]
          deny:
            - {pkg: example.com/settle.git/internal/study, desc: it is in the applications layer}
            - {pkg: example.com/settle.git/internal/service/server, desc: it is in the applications layer}
        output:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
            "!${base-path}/internal/output/results/**", "!${base-path}/internal/output/report/**",
            "!${base-path}/internal/output/figure/**", "!${base-path}/internal/output/gallery/**",
            "!${base-path}/internal/output/plotdata/**",
          ]
          deny:
            - {pkg: example.com/settle.git/internal/output/results, desc: it is in the output layer}
            - {pkg: example.com/settle.git/internal/output/report, desc: it is in the output layer}
            - {pkg: example.com/settle.git/internal/output/figure, desc: it is in the output layer}
            - {pkg: example.com/settle.git/internal/output/gallery, desc: it is in the output layer}
            - {pkg: example.com/settle.git/internal/output/plotdata, desc: it is in the output layer}
        agents:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
            "!${base-path}/internal/output/results/**", "!${base-path}/internal/output/report/**",
            "!${base-path}/internal/output/figure/**", "!${base-path}/internal/output/gallery/**",
            "!${base-path}/internal/output/plotdata/**", "!${base-path}/internal/service/agents/**",
            "!${base-path}/internal/service/store/**",
          ]
          deny:
            - {pkg: example.com/settle.git/internal/service/agents, desc: it is in the agents layer}
            - {pkg: example.com/settle.git/internal/service/store, desc: it is in the agents layer}
        catalog:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
            "!${base-path}/internal/output/results/**", "!${base-path}/internal/output/report/**",
            "!${base-path}/internal/output/figure/**", "!${base-path}/internal/output/gallery/**",
            "!${base-path}/internal/output/plotdata/**", "!${base-path}/internal/service/agents/**",
            "!${base-path}/internal/service/store/**", "!${base-path}/experiment/**", "!${base-path}/internal/catalog/**",
            "!${base-path}/internal/family/**",
          ]
          deny:
            - {pkg: example.com/settle.git/experiment, desc: it is in the catalog layer}
            - {pkg: example.com/settle.git/internal/catalog, desc: it is in the catalog layer}
            - {pkg: example.com/settle.git/internal/family, desc: it is in the catalog layer}
        specification:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
            "!${base-path}/internal/output/results/**", "!${base-path}/internal/output/report/**",
            "!${base-path}/internal/output/figure/**", "!${base-path}/internal/output/gallery/**",
            "!${base-path}/internal/output/plotdata/**", "!${base-path}/internal/service/agents/**",
            "!${base-path}/internal/service/store/**", "!${base-path}/experiment/**", "!${base-path}/internal/catalog/**",
            "!${base-path}/internal/family/**", "!${base-path}/internal/input/spec/**", "!${base-path}/internal/output/plot/**",
            "!${base-path}/internal/output/metric/**",
          ]
          deny:
            - {pkg: example.com/settle.git/internal/input/spec, desc: it is in the specification layer}
            - {pkg: example.com/settle.git/internal/output/plot$, desc: it is in the specification layer}
            - {pkg: example.com/settle.git/internal/output/metric, desc: it is in the specification layer}
        runs:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
            "!${base-path}/internal/output/results/**", "!${base-path}/internal/output/report/**",
            "!${base-path}/internal/output/figure/**", "!${base-path}/internal/output/gallery/**",
            "!${base-path}/internal/output/plotdata/**", "!${base-path}/internal/service/agents/**",
            "!${base-path}/internal/service/store/**", "!${base-path}/experiment/**", "!${base-path}/internal/catalog/**",
            "!${base-path}/internal/family/**", "!${base-path}/internal/input/spec/**", "!${base-path}/internal/output/plot/**",
            "!${base-path}/internal/output/metric/**", "!${base-path}/*.go", "!${base-path}/live/**", "!${base-path}/settletest/**",
          ]
          deny:
            - {pkg: example.com/settle.git$, desc: it is in the runs layer}
            - {pkg: example.com/settle.git/live, desc: it is in the runs layer}
            - {pkg: example.com/settle.git/settletest, desc: it is in the runs layer}
        engine:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
            "!${base-path}/internal/output/results/**", "!${base-path}/internal/output/report/**",
            "!${base-path}/internal/output/figure/**", "!${base-path}/internal/output/gallery/**",
            "!${base-path}/internal/output/plotdata/**", "!${base-path}/internal/service/agents/**",
            "!${base-path}/internal/service/store/**", "!${base-path}/experiment/**", "!${base-path}/internal/catalog/**",
            "!${base-path}/internal/family/**", "!${base-path}/internal/input/spec/**", "!${base-path}/internal/output/plot/**",
            "!${base-path}/internal/output/metric/**", "!${base-path}/*.go", "!${base-path}/live/**", "!${base-path}/settletest/**",
            "!${base-path}/internal/engine/**", "!${base-path}/internal/diagnosis/**",
          ]
          deny:
            - {pkg: example.com/settle.git/internal/engine, desc: it is in the engine layer}
            - {pkg: example.com/settle.git/internal/diagnosis, desc: it is in the engine layer}
        parts:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
            "!${base-path}/internal/output/results/**", "!${base-path}/internal/output/report/**",
            "!${base-path}/internal/output/figure/**", "!${base-path}/internal/output/gallery/**",
            "!${base-path}/internal/output/plotdata/**", "!${base-path}/internal/service/agents/**",
            "!${base-path}/internal/service/store/**", "!${base-path}/experiment/**", "!${base-path}/internal/catalog/**",
            "!${base-path}/internal/family/**", "!${base-path}/internal/input/spec/**", "!${base-path}/internal/output/plot/**",
            "!${base-path}/internal/output/metric/**", "!${base-path}/*.go", "!${base-path}/live/**", "!${base-path}/settletest/**",
            "!${base-path}/internal/engine/**", "!${base-path}/internal/diagnosis/**", "!${base-path}/game/*/**",
            "!${base-path}/learn/**", "!${base-path}/solve/**", "!${base-path}/certify/**", "!${base-path}/feedback/**",
            "!${base-path}/external/**", "!${base-path}/rollout/**", "!${base-path}/rundata/**", "!${base-path}/archive/**",
          ]
          deny:
            - {pkg: example.com/settle.git/game/, desc: it is in the parts layer}
            - {pkg: example.com/settle.git/learn, desc: it is in the parts layer}
            - {pkg: example.com/settle.git/solve, desc: it is in the parts layer}
            - {pkg: example.com/settle.git/certify, desc: it is in the parts layer}
            - {pkg: example.com/settle.git/feedback, desc: it is in the parts layer}
            - {pkg: example.com/settle.git/external, desc: it is in the parts layer}
            - {pkg: example.com/settle.git/rollout, desc: it is in the parts layer}
            - {pkg: example.com/settle.git/rundata, desc: it is in the parts layer}
            - {pkg: example.com/settle.git/archive, desc: it is in the parts layer}
        numerics:
          files: [
            "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testutil/**",
            "!${base-path}/internal/cli/**", "!${base-path}/internal/study/**", "!${base-path}/internal/service/server/**",
            "!${base-path}/internal/output/results/**", "!${base-path}/internal/output/report/**",
            "!${base-path}/internal/output/figure/**", "!${base-path}/internal/output/gallery/**",
            "!${base-path}/internal/output/plotdata/**", "!${base-path}/internal/service/agents/**",
            "!${base-path}/internal/service/store/**", "!${base-path}/experiment/**", "!${base-path}/internal/catalog/**",
            "!${base-path}/internal/family/**", "!${base-path}/internal/input/spec/**", "!${base-path}/internal/output/plot/**",
            "!${base-path}/internal/output/metric/**", "!${base-path}/*.go", "!${base-path}/live/**", "!${base-path}/settletest/**",
            "!${base-path}/internal/engine/**", "!${base-path}/internal/diagnosis/**", "!${base-path}/game/*/**",
            "!${base-path}/learn/**", "!${base-path}/solve/**", "!${base-path}/certify/**", "!${base-path}/feedback/**",
            "!${base-path}/external/**", "!${base-path}/rollout/**", "!${base-path}/rundata/**", "!${base-path}/archive/**",
            "!${base-path}/internal/numeric/**", "!${base-path}/internal/input/source/**", "!${base-path}/internal/input/gambit/**", "!${base-path}/internal/input/table/**",
            "!${base-path}/internal/input/language/**",
          ]
          deny:
            - {pkg: example.com/settle.git/internal/numeric, desc: it is in the numerics layer}
            - {pkg: example.com/settle.git/internal/input/source, desc: it is in the numerics layer}
            - {pkg: example.com/settle.git/internal/input/table, desc: it is in the numerics layer}
            - {pkg: example.com/settle.git/internal/input/gambit, desc: it is in the numerics layer}
            - {pkg: example.com/settle.git/internal/input/language, desc: it is in the numerics layer}
        families:
          files: ["**/internal/engine/**", "**/internal/diagnosis/**", "**/internal/output/**", "!$test"]
          deny:
            - {pkg: example.com/settle.git/game/, desc: the engine and the output name no family}
            - {pkg: example.com/settle.git/learn/, desc: the engine and the output name no learner}
            - {pkg: example.com/settle.git/external, desc: the engine and the output name no family}
    gocognit:
      min-complexity: 35
    govet:
      enable: [deepequalerrors, nilness, reflectvaluecompare, sortslice, unusedwrite]
    modernize:
      disable: [stringsbuilder] # it objects to joining two strings, too
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: dot-imports
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unexported-return
        - name: unreachable-code
        - name: unused-parameter
        - name: var-declaration
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [gocognit]}
      - {path: internal/kernel/vec/gen/, text: dot.imports} # avo is written to be read like assembly

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [example.com/settle.git]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
