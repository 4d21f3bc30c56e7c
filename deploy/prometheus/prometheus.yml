global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The coordinator also serves its workers' metrics, so this one target covers the fleet.
  - job_name: brood
    static_configs:
      - targets: ["coordinator:7412"]
