# Short tasks outrun the scheduler: work waits beside free nodes. Run it with: yarnsim run scenario.yaml
# The example "federation" runs the same work on the same number of nodes, in three sub-clusters.
version: 1

# Twelve invented jobs, whose tasks take two or three seconds, each copied 60 times.
trace: jobs.jsonl
load: 60

nodes: 900x16g/16
set:
  yarn.scheduler.fair.assignmultiple: true

# The time that Hadoop would spend in each call holds up the calls behind it.
backpressure: true

# For `yarnsim compare scenario.yaml`.
variants:
  a scheduler that takes no time:
    backpressure: false
  twice the nodes:
    nodes: 1800
