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

  // Two rules for one of the problems in instance:cloud_provider:problem: one for each machine, and one that takes
  // its place when many fail. A subquery makes each machine wait. `for` would begin again when one rule
  // takes over from the other, and nothing would fire meanwhile. The count has a shorter wait, so that
  // machines which fail at nearly the same time do not first raise an alert each.
  local problem(name, minutes, fewerMinutes, summary, description) =
    local failing = 'instance:cloud_provider:problem{problem="%s"}' % name;
    local lasting(minutes) = '%s and on (%s) count_over_time(group by (%s) (%s)[%dm:1m]) >= %d' %
                             [failing, names.target, names.target, failing, minutes, minutes];
    local these = names {
      lasting: lasting(minutes),
      count: 'count by (%s) (%s)' % [names.job, lasting(fewerMinutes)],
      areas: 'group by (%s, %s) (instance:cloud_provider:problem{problem="%s", provider!=""})' % [names.job, names.area, name],
    };
    [
      alert(name, 'warning', |||
        group without (problem, capacity_type) (%(lasting)s)
        unless on (%(job)s)
        %(count)s > %(many)d
      ||| % these, summary % machineName, description),

      // It has the labels of the area if all the machines share them.
      alert(name, 'warning', |||
        (
          (%(count)s > %(many)d)
          * on (%(job)s) group_left (%(area)s) (
            %(areas)s
            and on (%(job)s)
            count by (%(job)s) (%(areas)s) == 1
          )
          or on (%(job)s)
          %(count)s > %(many)d
        )
        and on (%(job)s) (%(lasting)s)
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

  // One source for each machine that matches: its own exporter, or else its Node.
  local machines(matchers) = '(%(own)s or (%(node)s unless on (%(cluster)s, node) %(anyOwn)s))' % names {
    local own(matchers) = '(last_over_time(cloud_provider_instance_info{%s}[5m]) unless on (%s, pod) ' % [matchers, names.target] +
                          'last_over_time(cloud_provider_nodes_sync_success[5m]))',
    own: own(matchers),
    anyOwn: own('node!=""'),
    node: 'last_over_time(cloud_provider_node_info{%s}[5m])' % matchers,
  };

  // A machine is known by its ID, or else by its target.
  local duplicates = |||
    count by (%(cluster)s, node) (
      group by (%(cluster)s, node, instance_id) %(withID)s
      or group by (%(cluster)s, node, instance, cloud_zone) %(withoutID)s
    ) > 1
  ||| % names { withID: machines('node!="", instance_id!=""'), withoutID: machines('node!="", instance_id=""') };

  [
    {
      name: 'cloud_provider_exporter.machines',
      rules: std.flattenArrays([
        problem('ExporterDown', 15, 10, 'The exporter cannot be scraped on %s.',
                'More than 40% of its scrapes fail. Joins keep the last labels for an hour.'),
        problem('ExporterMissing', 15, 10, 'The exporter has gone from %s.',
                'node_exporter still runs there. Joins keep the last labels for an hour.'),
        problem('ReloadFailed', 5, 3, 'A config, proxy or CA file is bad on %s.',
                'The last good settings stay in force. /explain names the file and the line.'),
        problem('ConnectivityLost', 10, 5, 'A connectivity check fails on %s.',
                '/explain names the URL, and says whether the proxy, DNS, TLS or the answer is at fault.'),
        problem('DetectionFailing', 15, 10, 'Detection is failing on %s.',
                'A label is stale or missing. /explain has the cause and the remedy.'),
        problem('ResultStale', 10, 5, 'The labels have not been confirmed for an hour on %s.',
                'In textfile mode, the timer has stopped. Otherwise the clock is behind, or --cache.ttl is too long.'),
        problem('NoticesUnavailable', 15, 10, "The cloud's notices cannot be read on %s.",
                'An interruption or a reboot would come unannounced. /explain says why.'),
        problem('HostProxyMismatch', 15, 10, "The host's services use different proxies on %s.",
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
            group by (%(target)s, node, %(area)s) %(unnamed)s
            and on (%(target)s) (
              last_over_time(cloud_provider_instance_info{cloud_cluster=""}[5m] offset 25m)
              or last_over_time(cloud_provider_node_info{cloud_cluster=""}[5m] offset 25m)
            )
            unless on (%(target)s) instance:cloud_provider:problem
          )
        ||| % (names { unnamed: machines('cloud_cluster="", provider=~"%s"' % managed) }),
              'The cluster has no name on {{ $value }} of its nodes.',
              "No source told them the name of this {{ $labels.provider }} cluster. Set the chart's clusterName, or --cluster-name.") { 'for': '5m' },

        // The pods of one job are one cluster. Other targets need not be.
        alert('ClusterNameConflict', 'warning', |||
          count by (%(job)s) (
            group by (%(job)s, cloud_cluster) (last_over_time(cloud_provider_instance_info{cloud_cluster!="", pod!=""}[5m]))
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

        alert('NodesOutOfSync', 'warning', |||
          max by (%(target)s) (last_over_time(cloud_provider_nodes_sync_success[5m])) == 0
        ||| % names, 'The cluster pod cannot list or watch the Nodes.',
              'New and changed Nodes do not get their labels. /explain has the cause and the remedy.') { 'for': '15m' },

        // The last clause leaves machines that share a name to the alert above.
        alert('NodeUnknown', 'info', |||
          count by (%(job)s) (
            last_over_time(node_uname_info{%(nodeExporter)s}[5m]) and last_over_time(node_uname_info{%(nodeExporter)s}[5m] offset 15m)
            unless on (%(machine)s) (instance:cloud_provider_info:join or instance:cloud_provider:problem)
            unless on (%(machine)s) (%(all)s unless on (%(cluster)s, node) node:cloud_provider_info:join)
          )
        ||| % names { all: machines('job!=""') }, "{{ $value }} of node_exporter's targets get no cloud labels.",
              "The exporter does not run on them, or its targets do not have node_exporter's instance label.") { 'for': '15m' },
      ],
    },
  ]
