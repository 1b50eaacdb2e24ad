# Scrape each replica at its own address. Through the balancer, their counters would be mixed up.
global:
  scrape_interval: 30s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: bulkhead
    authorization:
      # Holds the value of BULKHEAD_METRICS_TOKEN.
      credentials_file: /run/secrets/bulkhead_metrics_token
    static_configs:
      - targets: ["127.0.0.1:3000"]
