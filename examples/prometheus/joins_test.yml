rule_files: [../chart/files/rules.yml]
evaluation_interval: 1m
tests:
  - name: a dead exporter keeps its labels for an hour
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x5 stale
    promql_expr_test:
      - expr: 'group by (instance, cloud_zone) (instance:cloud_provider_info:join)'
        eval_time: 60m
        exp_samples:
          - {labels: '{instance="n1", cloud_zone="a"}', value: 1}
      - expr: 'group by (node, cloud_zone) (node:cloud_provider_info:join)'
        eval_time: 60m
        exp_samples:
          - {labels: '{node="n1", cloud_zone="a"}', value: 1}
      - expr: 'group by (instance, cloud_zone) (instance:cloud_provider_info:join)'
        eval_time: 70m
        exp_samples: []

  - name: a reused address gets the new zone, and never both
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="ip", node="old", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x5 stale
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="ip", node="new", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="b"}'
        values: _x10 1x20
    promql_expr_test:
      - expr: 'group by (instance, cloud_zone) (instance:cloud_provider_info:join)'
        eval_time: 12m
        exp_samples:
          - {labels: '{instance="ip", cloud_zone="b"}', value: 1}
      - expr: 'max_over_time(count(instance:cloud_provider_info:join)[30m:1m])'
        eval_time: 30m
        exp_samples:
          - {labels: '{}', value: 1}

  - name: two machines with one name are joined only by instance
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="i1", node="ubuntu", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x20
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="i2", node="ubuntu", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="b"}'
        values: 1x20
    promql_expr_test:
      - expr: 'group by (node, cloud_zone) (node:cloud_provider_info:join)'
        eval_time: 10m
        exp_samples: []
      - expr: 'group by (instance, cloud_zone) (instance:cloud_provider_info:join)'
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="i1", cloud_zone="a"}', value: 1}
          - {labels: '{instance="i2", cloud_zone="b"}', value: 1}

  - name: a machine without a name does not match the series that have no node
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="i1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x5
    promql_expr_test:
      - expr: 'group by (node, cloud_zone) (node:cloud_provider_info:join)'
        eval_time: 5m
        exp_samples: []
