# For `promtool test rules`: each rule that joins series must fire for the right one alone.
rule_files: [../../../etc/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'ferry_queue_depth{queue="STUCK"}', values: 90x40}
      - {series: 'ferry_queue_max_depth{queue="STUCK"}', values: 100x40}
      - {series: 'ferry_queue_oldest_age_seconds{queue="STUCK"}', values: 0+60x40}
      - {series: 'ferry_queue_uncommitted{queue="STUCK"}', values: 1x40}
      - {series: 'ferry_queue_puts_total{queue="STUCK"}', values: 90x40}
      - {series: 'ferry_queue_gets_total{queue="STUCK"}', values: 0x40}
      - {series: 'ferry_queue_depth{queue="BUSY"}', values: 50x40}
      - {series: 'ferry_queue_max_depth{queue="BUSY"}', values: 100x40}
      - {series: 'ferry_queue_oldest_age_seconds{queue="BUSY"}', values: 1000x40}
      - {series: 'ferry_queue_uncommitted{queue="BUSY"}', values: 1x40}
      - {series: 'ferry_queue_puts_total{queue="BUSY"}', values: 50+3x40}
      - {series: 'ferry_queue_gets_total{queue="BUSY"}', values: 0+3x40}
      - {series: 'ferry_active{instance="a"}', values: 1x40}
      - {series: 'ferry_active{instance="b"}', values: 0x40}
      - {series: 'ferry_replica_member_reachable{instance="a",member="c"}', values: 0x40}
      - {series: 'ferry_replica_member_reachable{instance="b",member="c"}', values: 0x40}
    promql_expr_test:
      - expr: count by (alertname, queue, instance) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="FerryQueueNearlyFull",queue="STUCK"}', value: 1}
          - {labels: '{alertname="FerryQueueStuck",queue="STUCK"}', value: 1}
          - {labels: '{alertname="FerryUnitOfWorkLeftOpen",queue="STUCK"}', value: 1}
          - {labels: '{alertname="FerryReplicaUnreachable",instance="a"}', value: 1}
