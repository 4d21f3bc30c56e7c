# Run with: promtool test rules alerts_test.yml
rule_files:
  - alerts.yml
evaluation_interval: 30s

tests:
  - name: a coordinator restarts quickly, and later stays down
    interval: 30s
    input_series:
      - series: up{job="brood", instance="c"}
        values: 1 1 0 0 1 1 0x4 1
    alert_rule_test:
      - {eval_time: 90s, alertname: BroodCoordinatorDown}
      - eval_time: 4m
        alertname: BroodCoordinatorDown
        exp_alerts:
          - exp_labels: {severity: critical, job: brood, instance: c}
            exp_annotations: &down
              summary: The coordinator does not answer.
              description: Start it on the same data folder. It resumes, and its workers come back by themselves.
      - {eval_time: 5m30s, alertname: BroodCoordinatorDown}

  - name: no coordinator is discovered
    interval: 30s
    alert_rule_test:
      - eval_time: 2m
        alertname: BroodCoordinatorDown
        exp_alerts:
          - exp_labels: {severity: critical, job: brood}
            exp_annotations: *down

  - name: work arrives at 10 minutes, and a worker at 20
    interval: 1m
    input_series:
      - series: brood_experiments{job="brood", instance="c", state="running"}
        values: 0x9 1x20
      - series: brood_experiments{job="brood", instance="c", state="finished"}
        values: 3x30
      - series: brood_workers{job="brood", instance="c"}
        values: 0x19 1x10
    alert_rule_test:
      - {eval_time: 9m, alertname: BroodNoWorkers}
      - {eval_time: 14m, alertname: BroodNoWorkers}
      - eval_time: 15m
        alertname: BroodNoWorkers
        exp_alerts:
          - exp_labels: {severity: warning, job: brood, instance: c}
            exp_annotations:
              summary: Experiments are running, but no worker is connected.
              description: Start workers. If some are running, their logs say why they cannot join.
      - {eval_time: 20m, alertname: BroodNoWorkers}

  - name: one experiment sticks at 10 minutes, beside a busy and a paused one, and the workers leave at 40
    interval: 1m
    input_series:
      - series: brood_workers{job="brood", instance="c"}
        values: 2x39 0x6
      - series: brood_experiment_work_seconds_total{job="brood", instance="c", experiment="stuck", kind="evolution"}
        values: 0+60x10 600x35
      - series: brood_experiment_state{job="brood", instance="c", experiment="stuck", kind="evolution", state="running"}
        values: 1x45
      - series: brood_experiment_work_seconds_total{job="brood", instance="c", experiment="busy", kind="soccer"}
        values: 0+60x45
      - series: brood_experiment_state{job="brood", instance="c", experiment="busy", kind="soccer", state="running"}
        values: 1x45
      - series: brood_experiment_work_seconds_total{job="brood", instance="c", experiment="rests", kind="census"}
        values: 5x45
      - series: brood_experiment_state{job="brood", instance="c", experiment="rests", kind="census", state="paused"}
        values: 1x45
    alert_rule_test:
      - {eval_time: 24m, alertname: BroodNoProgress}
      - eval_time: 31m
        alertname: BroodNoProgress
        exp_alerts: &stuck
          - exp_labels: {severity: warning, job: brood, instance: c, experiment: stuck, kind: evolution}
            exp_annotations:
              summary: Experiment stuck has committed nothing for 15 minutes, though workers are connected.
              description: Read the warnings of "brood status stuck".
      - {eval_time: 45m, alertname: BroodNoProgress}

  - name: evaluations take 12 minutes, in an experiment that is submitted and one that is resumed at 20
    interval: 1m
    input_series:
      - series: brood_workers{job="brood", instance="c"}
        values: 2x45
      - series: brood_experiment_work_seconds_total{job="brood", instance="c", experiment="new"}
        values: _x20 0x11 720x11 1440
      - series: brood_experiment_state{job="brood", instance="c", experiment="new", state="running"}
        values: _x20 1x25
      - series: brood_experiment_work_seconds_total{job="brood", instance="c", experiment="resumed"}
        values: 720x31 1440x11 2160
      - series: brood_experiment_state{job="brood", instance="c", experiment="resumed", state="running"}
        values: _x20 1x25
    alert_rule_test:
      - {eval_time: 31m, alertname: BroodNoProgress}
      - {eval_time: 43m, alertname: BroodNoProgress}

  - name: the only worker keeps dying, and finishes nothing
    interval: 1m
    input_series:
      - series: brood_workers{job="brood", instance="c"}
        values: 1 1 0 0 1 1 0 0 1 1 0 0 1 1 0 0 1 1 0 0 1
      - series: brood_experiment_work_seconds_total{job="brood", instance="c", experiment="stuck", kind="evolution"}
        values: 0x20
      - series: brood_experiment_state{job="brood", instance="c", experiment="stuck", kind="evolution", state="running"}
        values: 1x20
    alert_rule_test:
      - {eval_time: 19m, alertname: BroodNoProgress, exp_alerts: *stuck}

  - name: commits fail between scrapes, and later one hangs
    interval: 1m
    input_series:
      - series: brood_store_commits_failed_total{job="brood", instance="c"}
        values: 0x4 0+9x4 36x15
      - series: brood_store_ready{job="brood", instance="c"}
        values: 1x14 0x4 1x5
    alert_rule_test:
      - {eval_time: 4m, alertname: BroodCommitsFailing}
      - eval_time: 8m
        alertname: BroodCommitsFailing
        exp_alerts: &failing
          - exp_labels: {severity: critical, job: brood, instance: c}
            exp_annotations:
              summary: The store cannot be written or read.
              description: If its disk is full, make room and work goes on by itself. Otherwise run "brood verify".
      - {eval_time: 14m, alertname: BroodCommitsFailing}
      - {eval_time: 17m, alertname: BroodCommitsFailing, exp_alerts: *failing}
      - {eval_time: 21m, alertname: BroodCommitsFailing}

  - name: results disagree once, and later a machine is shut out until it is readmitted
    interval: 1m
    input_series:
      - series: brood_audit_disagreements_total{job="brood", instance="c"}
        values: 0x9 1x100
      - series: brood_machines_shut_out{job="brood", instance="c"}
        values: 0x89 1x9 0x9
    alert_rule_test:
      - {eval_time: 9m, alertname: BroodResultsDisagree}
      - eval_time: 10m
        alertname: BroodResultsDisagree
        exp_alerts: &disagree
          - exp_labels: {severity: critical, job: brood, instance: c}
            exp_annotations:
              summary: Two workers gave different results for the same work.
              description: Run "brood status", which names any machine that is shut out.
      - {eval_time: 80m, alertname: BroodResultsDisagree}
      - {eval_time: 95m, alertname: BroodResultsDisagree, exp_alerts: *disagree}
      - {eval_time: 105m, alertname: BroodResultsDisagree}

  - name: one worker rests for a moment, and another until it is mended
    interval: 30s
    input_series:
      - series: brood_workers_resting{job="brood", instance="c", worker="flaky", evaluator="sim"}
        values: 1 stale
      - series: brood_workers_resting{job="brood", instance="c", worker="node7", evaluator="sim"}
        values: 1x5 stale
    alert_rule_test:
      - eval_time: 2m
        alertname: BroodWorkerBroken
        exp_alerts:
          - exp_labels: {severity: warning, job: brood, instance: c, worker: node7, evaluator: sim}
            exp_annotations:
              summary: Worker node7 fails requests of evaluator sim that are known to have an answer.
              description: It is resting, and changes no result. "brood status" gives the cause, such as a missing library or licence.
      - {eval_time: 4m, alertname: BroodWorkerBroken}
