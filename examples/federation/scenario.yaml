# The work of the example "saturated" on three sub-clusters, whose schedulers keep up.
# Run it with: yarnsim run scenario.yaml
version: 1

# Twelve invented jobs, whose tasks take two or three seconds, each copied 60 times.
trace: jobs.jsonl
load: 60
backpressure: true

# What stands here holds for each sub-cluster.
set:
  yarn.scheduler.fair.assignmultiple: true

# Each may have its own nodes, scheduler, conf, set, costs, faults and events.
sub-clusters:
  east: {nodes: 300x16g/16}
  west: {nodes: 300x16g/16}
  north: {nodes: 300x16g/16}

router:
  # uniform, weighted, load-based, priority, hash or reject
  policy: uniform
  # The apps of a sub-cluster that goes down wait for it, or with "resubmit" start over in another.
  when-down: wait
  # queues:
  #   etl: {policy: weighted, weights: {east: 3, west: 1}}

# For `yarnsim compare scenario.yaml`.
variants:
  east down for a minute:
    lose-sub-cluster: east@30s+1m
  the same, and its apps resubmitted:
    lose-sub-cluster: east@30s+1m
    router: {when-down: resubmit}
