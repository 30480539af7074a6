# A Fair cluster that must move to the Capacity Scheduler. Rehearse the move with: yarnsim migrate scenario.yaml --out moved
version: 1

# An invented half hour: long ETL jobs, some urgent ones beside them, reports, and analysts in queues of their own.
trace: jobs.jsonl
conf: conf
nodes: 12x32g/8
