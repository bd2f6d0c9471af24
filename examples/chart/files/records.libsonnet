// No record needs the output of another from the same evaluation, which vmalert,
// stateless Thanos and Google's evaluator would not show it.
function(config)
  local cluster = config.clusterLabel;
  local names = {
    machine: cluster + ', instance',
    target: cluster + ', job, instance',
    // The DaemonSet's pod and the cluster pod can share a machine, and so a target's labels.
    pod: self.target + ', pod',
    // Only a cluster pod has this.
    sync: 'cloud_provider_nodes_sync_success',
    exporter: config.cloudProviderExporterSelector,
    nodeExporter: config.nodeExporterSelector,
    place: 'node, provider, cloud, account_id, cloud_cluster, cloud_region, cloud_zone',
  };

  // One series for each value of a key, kept for an hour after the last scrape of its source. The best source
  // is the machine's own exporter, then a cluster pod that runs on it, then its Node.
  //
  // The first part keeps the last output while a better source is silent. The second writes nothing while the last
  // output, or another machine with the same key, shows other labels. So two series with one key never overlap,
  // even when a restart of Prometheus leaves no stale marker, and a plain group_left cannot fail.
  // Each change of a label costs a gap, so instance_id and image_id are left out.
  local join(key, identity) = {
    record: key + ':cloud_provider_info:join',
    expr: |||
      group by (%(labels)s) (
        %(record)s and on (%(identity)s) (
          last_over_time(cloud_provider_instance_info[1h])
          unless on (%(key)s) %(own)s
          unless on (%(pod)s) (last_over_time(%(sync)s[1h]) and on (%(machine)s) %(sync)s)
        )
        unless on (%(key)s) count by (%(key)s) (%(record)s) > 1
      )
      or on (%(key)s)
      group by (%(labels)s) (
        (%(best)s)
        or (%(record)s and on (%(key)s) last_over_time(cloud_provider_node_info[1h]))
      )
      unless on (%(key)s)
      count by (%(key)s) (
        group by (%(labels)s) (
          (%(best)s)
          or %(record)s
        )
      ) > 1
    ||| % names {
      record: key + ':cloud_provider_info:join',
      key: cluster + ', ' + key,
      identity: cluster + ', ' + identity,
      labels: self.identity + ', provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, ' +
              'instance_type, account_id, capacity_type, node_pool, fault_domain',
      info: 'cloud_provider_instance_info{%s!=""}' % key,
      own: '(%(info)s unless on (%(pod)s) %(sync)s)' % self,
      best: '%(own)s or on (%(key)s) %(info)s or on (%(key)s) cloud_provider_node_info' % self,
    },
  };

  // An earlier problem can cause a later one, so only the first counts. The windows outlast a failed scrape.
  local problems = [
    // Many of the scrapes fail, as in a crash loop too. A pod that has just replaced a working one has time to start.
    ['ExporterDown', |||
      (
        avg_over_time(up{%(exporter)s}[10m]) < 0.6 and up{%(exporter)s}
        unless min_over_time(up{%(exporter)s}[3m]) == 1
        unless on (%(target)s) (max_over_time(up{%(exporter)s}[5m]) == 1 unless up{%(exporter)s})
      )
    |||],
    // node_exporter still runs, and nothing reports its machine any more. After a day that is taken to be meant.
    ['ExporterMissing', |||
      (
        (
          last_over_time(cloud_provider_instance_info[30m])
          or (last_over_time(cloud_provider_node_info[30m]) unless on (%(cluster)s, job, pod) up{%(exporter)s})
          or last_over_time(instance:cloud_provider:problem{problem="ExporterMissing"}[1h])
        )
        and on (%(machine)s) last_over_time(node_uname_info{%(nodeExporter)s}[5m])
        unless on (%(machine)s) (
          up{%(exporter)s} or last_over_time(cloud_provider_instance_info[5m]) or last_over_time(cloud_provider_node_info[5m])
          or instance:cloud_provider:problem{problem="ExporterMissing"} offset 24h
        )
      )
    |||],
    ['ReloadFailed', 'last_over_time(cloud_provider_exporter_config_last_reload_successful[5m]) == 0'],
    ['ConnectivityLost', 'max_over_time(cloud_provider_connectivity_success[5m]) == 0'],
    ['DetectionFailing', 'last_over_time(cloud_provider_detection_success[5m]) == 0'],
    ['ResultStale', 'last_over_time(cloud_provider_detection_last_success_timestamp_seconds[5m]) > 0 < time() - 3600'],
    ['NoticesUnavailable', 'last_over_time(cloud_provider_notice_poll_success[5m]) == 0'],
    ['HostProxyMismatch', 'count by (%(target)s) (group by (%(target)s, proxy) (last_over_time(cloud_provider_host_proxy_info[5m]))) > 1'],
  ];
  local firstProblem = std.join('\n    or on (%(target)s)\n    ' % names, [
    'label_replace(group by (%s) (%s), "problem", "%s", "", "")' % [
      names.target,
      std.strReplace(std.rstripChars(problem[1] % names { cluster: cluster }, '\n'), '\n', '\n    '),
      problem[0],
    ]
    for problem in problems
  ]);

  [{
    name: 'cloud_provider_exporter.records',
    rules: [
      join('instance', 'instance, node'),
      join('node', 'node'),

      // What is wrong with each machine, and where that is. The place comes from the rule's own last output once
      // the exporter has been down for an hour.
      {
        record: 'instance:cloud_provider:problem',
        expr: |||
          (
              %(firstProblem)s
          )
          * on (%(machine)s) group_left (%(place)s, capacity_type)
          topk by (%(machine)s) (1, instance:cloud_provider_info:join or on (%(machine)s) instance:cloud_provider:problem)
          or on (%(target)s) (
              %(firstProblem)s
          )
        ||| % (names { firstProblem: firstProblem }),
      },

      // Each notice that is pending, or was in the last two minutes, so that one scrape of it is enough.
      // The value is its deadline, or 0.
      {
        record: 'node:cloud_provider_notice_pending:seen',
        expr: |||
          max by (%(target)s, kind) (
            (last_over_time(cloud_provider_notice_deadline_timestamp_seconds[5m]) or 0 * last_over_time(cloud_provider_notice_pending[5m]))
            and (last_over_time(cloud_provider_notice_pending[5m]) == 1 or max_over_time(cloud_provider_notice_pending[2m]) == 1)
          )
          * on (%(target)s) group_left (%(place)s, instance_id, instance_type, capacity_type)
          topk by (%(target)s) (1,
            last_over_time(cloud_provider_instance_info[5m]) and on (%(pod)s) last_over_time(cloud_provider_notice_pending[5m])
          )
        ||| % names,
      },
    ],
  }]
