rule_files: [../chart/files/rules.yml, recipes.yml]
group_eval_order: [cloud_provider_exporter.records, cloud_provider_exporter.recipes]

tests:
  - name: one series a node while its labels change, although the old series lingers
    interval: 1m
    input_series:
      - {series: 'up{job="j", instance="a"}', values: 1x9}
      - {series: 'cloud_provider_info{job="j", instance="a", node="n1", provider="aws", zone="z1"}', values: 1x2}
      - {series: 'cloud_provider_info{job="j", instance="a", node="n1", provider="eks", zone="z1", cluster="a;b"}', values: _x3 1x6}
      - {series: 'cloud_provider_instance_info{job="j", instance="a", node="n1"}', values: 1x2}
      - {series: 'cloud_provider_instance_info{job="j", instance="a", node="n1", capacity_type="spot"}', values: _x3 1x6}
    promql_expr_test:
      - expr: node:cloud_provider_info:latest
        eval_time: 2m
        exp_samples:
          - {value: 1, labels: 'node:cloud_provider_info:latest{job="j", instance="a", node="n1", provider="aws", cloud_zone="z1"}'}
      - expr: node:cloud_provider_info:latest
        eval_time: 3m
        exp_samples:
          - value: 1
            labels: node:cloud_provider_info:latest{job="j", instance="a", node="n1", provider="eks", cloud_zone="z1", cloud_cluster="a;b", capacity_type="spot"}

  - name: one series a node while two pods report it
    interval: 1m
    input_series:
      - {series: 'cloud_provider_info{job="j", instance="old", node="n1"}', values: 1x3}
      - {series: 'cloud_provider_info{job="j", instance="new", node="n1"}', values: 1x3}
      - {series: 'cloud_provider_instance_info{job="j", instance="old", node="n1"}', values: 1x3}
      - {series: 'cloud_provider_instance_info{job="j", instance="new", node="n1"}', values: 1x3}
    promql_expr_test:
      - {expr: 'count(node:cloud_provider_info:latest)', eval_time: 2m, exp_samples: [{value: 1}]}

  - name: recipes with short labels, with a target label cluster, and with prefixed labels
    interval: 1m
    input_series:
      - {series: 'up{job="j", instance="a"}', values: 1x9}
      - {series: 'cloud_provider_info{job="j", instance="a", node="n1", cluster="one", zone="z1", instance_type="small"}', values: 1x9}
      - {series: 'cloud_provider_instance_info{job="j", instance="a", node="n1", capacity_type="spot"}', values: 1x9}
      - {series: 'up{job="j", instance="b"}', values: 1x9}
      - {series: 'cloud_provider_info{job="j", instance="b", node="n2", cluster="one", zone="z2", instance_type="large"}', values: 1x9}
      - {series: 'cloud_provider_instance_info{job="j", instance="b", node="n2", capacity_type="on-demand"}', values: 1x9}
      - {series: 'node_cpu_seconds_total{node="n1", mode="user"}', values: 0+30x9}
      - {series: 'node_cpu_seconds_total{node="n1", mode="idle"}', values: 0+30x9}
      - {series: 'node_cpu_seconds_total{node="n2", mode="user"}', values: 0+60x9}
      - {series: 'kube_pod_info{instance="k1", node="n1", pod="p"}', values: 1x9}
      - {series: 'kube_pod_info{instance="k2", node="n1", pod="p"}', values: 1x9}
      - {series: 'kube_pod_info{instance="k1", node="n1", pod="q"}', values: 1x9}
      - {series: 'kube_node_status_allocatable{node="n1", resource="cpu"}', values: 2x9}
      - {series: 'kube_node_status_allocatable{node="n2", resource="cpu"}', values: 6x9}

      # The same node name and address in two more clusters.
      - {series: 'up{cluster="t2", job="j", instance="a"}', values: 1x9}
      - {series: 'cloud_provider_info{cluster="t2", job="j", instance="a", node="n1", exported_cluster="two", zone="z3"}', values: 1x9}
      - {series: 'cloud_provider_instance_info{cluster="t2", job="j", instance="a", node="n1"}', values: 1x9}
      - {series: 'node_cpu_seconds_total{cluster="t2", node="n1", mode="user"}', values: 0+15x9}
      - {series: 'kube_node_status_allocatable{cluster="t2", node="n1", resource="cpu"}', values: 4x9}
      - {series: 'up{cluster="t3", job="j", instance="a"}', values: 1x9}
      - {series: 'cloud_provider_info{cluster="t3", job="j", instance="a", node="n1", cloud_cluster="three", cloud_zone="z4", instance_type="tiny"}', values: 1x9}
      - {series: 'cloud_provider_instance_info{cluster="t3", job="j", instance="a", node="n1"}', values: 1x9}
      - {series: 'node_cpu_seconds_total{cluster="t3", node="n1", mode="user"}', values: 0+120x9}
      - {series: 'kube_pod_info{cluster="t3", node="n1", pod="p"}', values: 1x9}
    promql_expr_test:
      - expr: count by (cluster, cloud_cluster) (node:cloud_provider_info:latest)
        eval_time: 8m
        exp_samples:
          - {value: 2, labels: '{cloud_cluster="one"}'}
          - {value: 1, labels: '{cluster="t2", cloud_cluster="two"}'}
          - {value: 1, labels: '{cluster="t3", cloud_cluster="three"}'}
      - expr: round(cloud_zone:node_cpu_busy:rate5m, 0.25)
        eval_time: 8m
        exp_samples:
          - {value: 0.5, labels: '{cloud_zone="z1"}'}
          - {value: 1, labels: '{cloud_zone="z2"}'}
          - {value: 0.25, labels: '{cluster="t2", cloud_zone="z3"}'}
          - {value: 2, labels: '{cluster="t3", cloud_zone="z4"}'}
      - expr: instance_type:kube_pod_info:count * 1
        eval_time: 8m
        exp_samples:
          - {value: 2, labels: '{instance_type="small"}'}
          - {value: 1, labels: '{cluster="t3", instance_type="tiny"}'}
      - expr: cluster:spot_cores:ratio
        eval_time: 8m
        exp_samples:
          - {value: 0.25, labels: 'cluster:spot_cores:ratio'}
          - {value: 0, labels: 'cluster:spot_cores:ratio{cluster="t2"}'}

  - name: a node whose exporter has gone keeps its labels for two hours, and is then unknown
    interval: 1m
    input_series:
      - {series: 'up{job="j", instance="a"}', values: 1x9 stale}
      - {series: 'cloud_provider_info{job="j", instance="a", node="n1", zone="z1", instance_type="small"}', values: 1x9 stale}
      - {series: 'cloud_provider_instance_info{job="j", instance="a", node="n1", capacity_type="spot"}', values: 1x9 stale}
      - {series: 'up{job="node", instance="b"}', values: 1x180}
      - {series: 'node_uname_info{job="node", instance="b", nodename="n1"}', values: 1x180}
      - {series: 'node_cpu_seconds_total{job="node", instance="b", mode="user"}', values: 0+60x180}
      - {series: 'kube_pod_info{node="n1", pod="p"}', values: 1x180}
      - {series: 'kube_pod_info{pod="pending"}', values: 1x180}
      - {series: 'kube_node_status_allocatable{node="n1", resource="cpu"}', values: 2x180}
    promql_expr_test:
      - expr: round(cloud_zone:node_cpu_busy:rate5m) or instance_type:kube_pod_info:count * 1 or cluster:spot_cores:ratio * 1
        eval_time: 100m
        exp_samples:
          - {value: 1, labels: '{cloud_zone="z1"}'}
          - {value: 1, labels: '{instance_type="small"}'}
          - {value: 1, labels: '{}'}
      - expr: round(cloud_zone:node_cpu_busy:rate5m) or instance_type:kube_pod_info:count * 1
        eval_time: 170m
        exp_samples:
          - {value: 1, labels: '{cloud_zone="unknown"}'}
          - {value: 1, labels: '{instance_type="unknown"}'}
