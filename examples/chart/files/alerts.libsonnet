function(config)
  local names = {
    cluster: config.clusterLabel,
    job: config.clusterLabel + ', job',
    machine: config.clusterLabel + ', instance',
    target: config.clusterLabel + ', job, instance',
    nodeExporter: config.nodeExporterSelector,
    area: 'provider, cloud, account_id, cloud_cluster, cloud_region',
    // More machines than this, in one job and cluster, get one alert between them.
    many: 10,
  };

  local alert(name, severity, expr, summary, description) = {
    alert: 'CloudProvider' + name,
    expr: expr,
    labels: { severity: severity },
    annotations: {
      summary: summary,
      description: description,
      runbook_url: config.cloudProviderRunbookURL + '#cloudprovider' + std.asciiLower(name),
    },
  };
  local machineName = '{{ or $labels.node $labels.instance }}';

  // Two rules for one of the problems in instance:cloud_provider:problem: one for each machine, and one
  // that takes its place when many fail. In the second an offset makes each machine wait, because `for`
  // on a count would fire while machines come and go. It is shorter, so that the second fires first.
  local problem(name, wait, shorterWait, summary, description) =
    local failing = 'instance:cloud_provider:problem{problem="%s"}' % name;
    local these = names {
      failing: failing,
      count: 'count by (%s) (%s and on (%s) %s offset %s)' % [names.job, failing, names.target, failing, shorterWait],
      areas: 'group by (%s, %s) (instance:cloud_provider:problem{problem="%s", provider!=""})' % [names.job, names.area, name],
    };
    [
      alert(name, 'warning', |||
        group without (problem, capacity_type) (%(failing)s)
        unless on (%(job)s)
        %(count)s > %(many)d
      ||| % these, summary % machineName, description) { 'for': wait },

      // It has the labels of the area if all the machines share them.
      alert(name, 'warning', |||
        (%(count)s > %(many)d)
        * on (%(job)s) group_left (%(area)s) (
          %(areas)s
          and on (%(job)s)
          count by (%(job)s) (%(areas)s) == 1
        )
        or on (%(job)s)
        %(count)s > %(many)d
      ||| % these, summary % '{{ $value }} machines', description + ' This query lists the machines: ' + failing) {
        labels+: { scope: 'fleet' },
      },
    ];

  // The value is the deadline. A notice without one waits two minutes, since VictoriaMetrics shows a new series late.
  // The loss of a spot machine is ordinary, and its Auto Scaling group announces that as a termination too.
  local scheduled(severity, comparison) =
    local notices = 'node:cloud_provider_notice_pending:seen';
    local due = |||
      (
        (%(notices)s{kind=~"reboot|termination"} > 0 or %(notices)s{kind=~"reboot|termination"} and %(notices)s offset 2m) %(comparison)s
        unless on (%(target)s) %(notices)s{kind="preemption"}
      )
    ||| % (names { notices: notices, comparison: comparison });
    alert(
      'RebootOrTerminationScheduled',
      severity,
      |||
        min by (%(job)s, kind) %(due)s
        and count by (%(job)s, kind) %(due)s > %(many)d
        or on (%(job)s, kind)
        min without (instance_type, capacity_type) %(due)s
      ||| % (names { due: std.rstripChars(due, '\n') }),
      'The cloud has scheduled a {{ $labels.kind }} of {{ or $labels.node $labels.instance "more than %d machines" }}.' % names.many,
      '{{ if $labels.instance }}It{{ else }}The first{{ end }} is due ' +
      '{{ if $value }}at {{ $value | humanizeTimestamp }}{{ else }}at a time that the cloud has not given{{ end }}. ' +
      'The exporter drains nothing.',
    );

  local managed = 'eks|gke|aks|oke|ack|tke|iks|doks|lke|kapsule|vke|cce|mks|civo-k8s|sks|yandex-k8s|ionos-k8s|' +
                  'nebius-k8s|baidu-cce|volcengine-vke|uk8s|samsung-ske';

  // A machine is known by its ID, or else by its target.
  local duplicates = |||
    count by (%(cluster)s, node) (
      group by (%(cluster)s, node, instance_id) (last_over_time(cloud_provider_instance_info{node!="", instance_id!=""}[5m]))
      or group by (%(cluster)s, node, instance, cloud_zone) (last_over_time(cloud_provider_instance_info{node!="", instance_id=""}[5m]))
    ) > 1
  ||| % names;

  [
    {
      name: 'cloud_provider_exporter.machines',
      rules: std.flattenArrays([
        problem('ExporterDown', '15m', '10m', 'The exporter cannot be scraped on %s.',
                'Joins keep the last labels for an hour.'),
        problem('ReloadFailed', '5m', '3m', 'A config, proxy or CA file is bad on %s.',
                'The last good settings stay in force. /explain names the file and the line.'),
        problem('ConnectivityLost', '10m', '5m', 'A connectivity check fails on %s.',
                '/explain names the URL, and says whether the proxy, DNS, TLS or the answer is at fault.'),
        problem('DetectionFailing', '15m', '10m', 'Detection is failing on %s.',
                'A label is stale or missing. /explain has the cause and the remedy.'),
        problem('ResultStale', '10m', '5m', 'The labels have not been confirmed for an hour on %s.',
                'In textfile mode, the timer has stopped. Otherwise the clock is behind, or --cache.ttl is too long.'),
        problem('NoticesUnavailable', '15m', '10m', "The cloud's notices cannot be read on %s.",
                'An interruption or a reboot would come unannounced. /explain says why.'),
        problem('HostProxyMismatch', '15m', '10m', "The host's services use different proxies on %s.",
                'Image pulls may fail. host-proxy show lists them.'),
      ]) + [
        scheduled('warning', '<= time() + 86400'),
        scheduled('info', '> time() + 86400'),
      ],
    },
    {
      name: 'cloud_provider_exporter.clusters',
      rules: [
        // Each node waits out the time that a large new cluster spends on EC2's rate limit.
        alert('ClusterUnnamed', 'warning', |||
          count by (%(job)s, %(area)s) (
            group by (%(target)s, %(area)s) (
              last_over_time(cloud_provider_instance_info{cloud_cluster="", provider=~"%(managed)s"}[5m])
            )
            and on (%(target)s) last_over_time(cloud_provider_instance_info{cloud_cluster=""}[5m] offset 25m)
            unless on (%(target)s) instance:cloud_provider:problem
          )
        ||| % (names { managed: managed }), 'The cluster has no name on {{ $value }} of its nodes.',
              "No source told them the name of this {{ $labels.provider }} cluster. Set the chart's clusterName, or --cluster-name.") { 'for': '5m' },

        alert('ClusterNameConflict', 'warning', |||
          count by (%(job)s) (
            group by (%(job)s, cloud_cluster) (last_over_time(cloud_provider_instance_info{cloud_cluster!=""}[5m]))
          ) > 1
        ||| % names, 'The nodes give the cluster {{ $value }} names.',
              'This query shows them: count by (cloud_cluster) (cloud_provider_instance_info)') { 'for': '30m' },

        alert('DuplicateNodeName', 'warning', |||
          count by (%(cluster)s) (%(duplicates)s) > %(many)d
          or on (%(cluster)s)
          %(duplicates)s
        ||| % (names { duplicates: std.rstripChars(duplicates, '\n') }),
              '{{ if $labels.node }}{{ $value }} machines are named {{ $labels.node }}{{ else }}{{ $value }} names are each shared by several machines{{ end }}.',
              'Joins by node cannot tell them apart.') { 'for': '15m' },

        // The last clause leaves machines that share a name to the alert above.
        alert('NodeUnknown', 'info', |||
          count by (%(job)s) (
            last_over_time(node_uname_info{%(nodeExporter)s}[5m]) and last_over_time(node_uname_info{%(nodeExporter)s}[5m] offset 15m)
            unless on (%(machine)s) (instance:cloud_provider_info:join or instance:cloud_provider:problem)
            unless on (%(machine)s) (last_over_time(cloud_provider_instance_info[5m]) unless on (%(cluster)s, node) node:cloud_provider_info:join)
          )
        ||| % names, "{{ $value }} of node_exporter's targets get no cloud labels.",
              "The exporter does not run on them, or its targets do not have node_exporter's instance label.") { 'for': '15m' },
      ],
    },
  ]
