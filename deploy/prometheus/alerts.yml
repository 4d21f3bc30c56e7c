groups:
  - name: brood
    rules:
      - alert: BroodCoordinatorDown
        expr: up{job="brood"} == 0 or absent(up{job="brood"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The coordinator does not answer.
          description: Start it on the same data folder. It resumes, and its workers come back by themselves.

      - alert: BroodNoWorkers
        expr: brood_workers == 0 and ignoring (state) brood_experiments{state="running"} > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Experiments are running, but no worker is connected.
          description: Start workers. If some are running, their logs say why they cannot join.

      # Work seconds grow with each committed evaluation, also within a long generation.
      # The wait is in "for": a range would also count the time before a start or a resume.
      # Lengthen it if a single evaluation takes longer. Workers that keep dying still count as present.
      - alert: BroodNoProgress
        expr: >-
          changes(brood_experiment_work_seconds_total[5m]) == 0
          and ignoring (state) brood_experiment_state{state="running"}
          and on (job, instance) max_over_time(brood_workers[5m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Experiment {{ $labels.experiment }} has committed nothing for 15 minutes, though workers are connected.
          description: Read the warnings of "brood status {{ $labels.experiment }}".

      - alert: BroodCommitsFailing
        expr: brood_store_ready == 0 or increase(brood_store_commits_failed_total[2m]) > 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: The store cannot be written or read.
          description: If its disk is full, make room and work goes on by itself. Otherwise run "brood verify".

      - alert: BroodWorkerBroken
        expr: brood_workers_resting == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Worker {{ $labels.worker }} fails requests of evaluator {{ $labels.evaluator }} that are known to have an answer.
          description: It is resting, and changes no result. "brood status" gives the cause, such as a missing library or licence.

      - alert: BroodResultsDisagree
        expr: brood_machines_shut_out > 0 or increase(brood_audit_disagreements_total[1h]) > 0
        labels:
          severity: critical
        annotations:
          summary: Two workers gave different results for the same work.
          description: Run "brood status", which names any machine that is shut out.
