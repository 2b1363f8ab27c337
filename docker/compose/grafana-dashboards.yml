apiVersion: 1
providers:
  - name: wheelwatch
    options:
      path: /etc/grafana/dashboards
