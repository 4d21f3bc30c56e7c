apiVersion: 1
providers:
  - name: brood
    folder: brood
    type: file
    options:
      path: /etc/grafana/dashboards
