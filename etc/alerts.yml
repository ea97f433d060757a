# Sample alert rules for Prometheus. They expect a scrape job named ferry; docs/monitoring.md has one.
groups:
  - name: ferry
    rules:
      - alert: FerryDown
        expr: up{job="ferry"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: FerryDiskShort
        expr: ferry_disk_short == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses puts with 2056: drain its queues, or add space"

      - alert: FerryQueueNearlyFull
        expr: ferry_queue_depth > 0.8 * ferry_queue_max_depth
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} is over 80% of its MAXDEPTH"

      - alert: FerryQueueStuck
        expr: ferry_queue_oldest_age_seconds > 900 and rate(ferry_queue_gets_total[10m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Nobody takes the messages on {{ $labels.queue }}; ferry why says what is wrong"

      - alert: FerryUnitOfWorkLeftOpen
        expr: >
          min_over_time(ferry_queue_uncommitted[15m]) > 0
          and rate(ferry_queue_puts_total[15m]) + rate(ferry_queue_gets_total[15m]) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A program has neither committed nor backed out its work on {{ $labels.queue }}"

      - alert: FerryDeadLetters
        expr: ferry_dead_letters > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value }} dead letters; ferry dlq lists them"

      - alert: FerryChannelTroubled
        expr: ferry_channel_troubled == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Channel {{ $labels.channel }} is failing or paused; ferry status says why"

      - alert: FerryCertificateExpiring
        expr: ferry_certificate_end_time_seconds - time() < 21 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within three weeks"

      - alert: FerryNoActiveReplica
        expr: ferry_replica_has_active == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} knows of no active member; that takes a majority"

      - alert: FerryReplicaUnreachable
        expr: ferry_replica_member_reachable == 0 and on (instance) ferry_active == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The active member cannot reach member {{ $labels.member }}"
