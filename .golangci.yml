version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, forbidigo, misspell, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      # These are closed only after reading, or to drop a temporary file.
      exclude-functions:
        - (*os.File).Close
        - (*yarnsim/internal/input.Scratch).Close
        - (*yarnsim/sim/scenario.Library).Close
        - (*yarnsim/workloads/trace.Trace).Close
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|Local)$
          msg: results must not depend on the host's clock or time zone; use package clock
    staticcheck:
      # Messages may start with a proper name, such as Hadoop.
      checks: [all, -ST1005]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
