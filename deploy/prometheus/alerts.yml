# Examples: set the thresholds to suit your load and your backup schedule.
groups:
  - name: bulkhead
    rules:
      - alert: BulkheadDown
        expr: up{job="bulkhead"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped. Read its log, and run bulkhead doctor on its host."

      - alert: BulkheadNotReady
        expr: bulkhead_ready == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is out of service: it has no database, or its disk is full."

      - alert: BulkheadDependencyDown
        expr: bulkhead_dependency_up{dependency!="database"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot use its {{ $labels.dependency }}. Run bulkhead doctor on its host."

      - alert: BulkheadFailsRequests
        expr: sum(rate(bulkhead_http_requests_total{status=~"5.."}[5m])) / sum(rate(bulkhead_http_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 5% of requests fail. The log names the cause of each.

      - alert: BulkheadSearchesSlowly
        expr: histogram_quantile(0.95, sum by (le) (rate(bulkhead_operation_duration_seconds_bucket{operation="search"}[10m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One search in twenty takes over a second.

      - alert: BulkheadBacklogStuck
        expr: max(min_over_time(bulkhead_backlog_chunks[30m])) > 0 and max(bulkhead_backlog_chunks) >= max(bulkhead_backlog_chunks offset 30m)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Indexing has not gained on its backlog in half an hour. Only keywords find that content.

      - alert: BulkheadBackupOld
        expr: time() - max(bulkhead_last_backup_timestamp_seconds > 0) > 36 * 3600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: There is no recent backup. Memories have no other copy.

      - alert: BulkheadNeverBackedUp
        expr: max(bulkhead_last_backup_timestamp_seconds) == 0
        for: 36h
        labels: { severity: warning }
        annotations:
          summary: There is no backup at all. Memories have no other copy.

      - alert: BulkheadCriticalAlertOpen
        expr: max(bulkhead_open_alerts{severity="critical"}) > 0
        labels: { severity: critical }
        annotations:
          summary: Bulkhead has raised a critical alert, such as lost memories or a failed backup. Open Alerts in the console.

      - alert: BulkheadSpoofsAwaitReview
        expr: max(bulkhead_open_spoof_events) > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: A client claimed a tenant, repo or identity that is not its own. Open the spoof log.

      - alert: BulkheadDiskLow
        expr: bulkhead_disk_free_bytes < 2 ^ 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has less than 1 GiB of disk left."
