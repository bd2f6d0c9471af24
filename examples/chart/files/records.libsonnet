// No record needs the output of another from the same evaluation, which vmalert,
// stateless Thanos and Google's evaluator would not show it.
function(config)
  local cluster = config.clusterLabel;

  // One series for each value of a key, kept for an hour after the exporter's last scrape.
  //
  // The rule reads its own last output, and writes nothing while that, or another machine with
  // the same key, shows other labels. So two series with one key never overlap, even when a
  // restart of Prometheus leaves no stale marker, and a plain group_left cannot fail.
  // Each change of a label costs a gap, so instance_id and image_id are left out.
  local join(key, labels) = {
    record: key + ':cloud_provider_info:join',
    expr: |||
      group by (%(labels)s) (
        %(info)s
        or (%(record)s and on (%(key)s) last_over_time(cloud_provider_instance_info[1h]))
      )
      unless on (%(key)s)
      count by (%(key)s) (
        group by (%(labels)s) (
          %(info)s or %(record)s
        )
      ) > 1
    ||| % {
      record: key + ':cloud_provider_info:join',
      info: 'cloud_provider_instance_info{%s!=""}' % key,
      key: cluster + ', ' + key,
      labels: cluster + ', ' + labels + ', provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, ' +
              'instance_type, account_id, capacity_type, node_pool, fault_domain',
    },
  };

  local names = {
    machine: cluster + ', instance',
    target: cluster + ', job, instance',
    exporter: config.cloudProviderExporterSelector,
    place: 'node, provider, cloud, account_id, cloud_cluster, cloud_region, cloud_zone',
  };

  // An earlier problem can cause a later one, so only the first counts. The windows outlast a failed scrape.
  local problems = [
    ['ExporterDown', 'max by (%(target)s) (max_over_time(up{%(exporter)s}[5m])) == 0 and on (%(target)s) up{%(exporter)s}'],
    ['ReloadFailed', 'last_over_time(cloud_provider_exporter_config_last_reload_successful[5m]) == 0'],
    ['ConnectivityLost', 'max_over_time(cloud_provider_connectivity_success[5m]) == 0'],
    ['DetectionFailing', 'last_over_time(cloud_provider_detection_success[5m]) == 0'],
    ['ResultStale', 'last_over_time(cloud_provider_detection_last_success_timestamp_seconds[5m]) > 0 < time() - 3600'],
    ['NoticesUnavailable', 'last_over_time(cloud_provider_notice_poll_success[5m]) == 0'],
    ['HostProxyMismatch', 'count by (%(target)s) (group by (%(target)s, proxy) (last_over_time(cloud_provider_host_proxy_info[5m]))) > 1'],
  ];
  local firstProblem = std.join('\n    or on (%(target)s)\n    ' % names, [
    'label_replace(%s, "problem", "%s", "", "")' % [problem[1] % names, problem[0]]
    for problem in problems
  ]);

  [{
    name: 'cloud_provider_exporter.records',
    rules: [
      join('instance', 'instance, node'),
      join('node', 'node'),

      // What is wrong with each machine, and where that is. The place comes from the
      // rule's own last output once the exporter has been down for an hour.
      {
        record: 'instance:cloud_provider:problem',
        expr: |||
          group by (%(target)s, problem) (
              %(firstProblem)s
          )
          * on (%(machine)s) group_left (%(place)s, capacity_type)
          topk by (%(machine)s) (1, instance:cloud_provider_info:join or on (%(machine)s) instance:cloud_provider:problem)
          or on (%(target)s)
          group by (%(target)s, problem) (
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
          topk by (%(target)s) (1, last_over_time(cloud_provider_instance_info[5m]))
        ||| % names,
      },
    ],
  }]
