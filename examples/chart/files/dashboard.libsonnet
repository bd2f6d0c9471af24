local p = import 'panels.libsonnet';

function(config)
  local record = 'instance:cloud_provider_info:join';

  // Each variable offers only the values that the ones before it leave.
  local variables = [
    { name: 'cluster', label: config.clusterLabel, title: 'Prometheus cluster' },
    { name: 'cloud', label: 'cloud', title: 'Cloud' },
    { name: 'account_id', label: 'account_id', title: 'Account' },
    { name: 'cloud_cluster', label: 'cloud_cluster', title: 'Detected cluster' },
    { name: 'cloud_zone', label: 'cloud_zone', title: 'Zone' },
    { name: 'capacity_type', label: 'capacity_type', title: 'Capacity type' },
  ];
  local filters(chosen) = std.join(', ', ['%(label)s=~"$%(name)s"' % v for v in chosen]);

  local names = {
    cluster: config.clusterLabel,
    machine: config.clusterLabel + ', instance',
    record: record,
    filters: filters(variables),
    selected: '%s{%s}' % [record, self.filters],
    // The records outlast a machine by an hour. A Node counts by its name, since its series may lack an instance of its own.
    local nodes(more) = |||
      (
        %(record)s{%(filters)s%(more)s} and on (%(machine)s) (
          (cloud_provider_instance_info or up{%(exporter)s}) unless on (%(machine)s, job, pod) cloud_provider_nodes_sync_success
        )
        or on (%(cluster)s, node)
        node:cloud_provider_info:join{%(filters)s%(more)s} and on (%(cluster)s, node) (cloud_provider_node_info or cloud_provider_instance_info)
      )
    ||| % names { more: more },
    nodes: nodes(''),
    spot: nodes(', capacity_type="spot"'),
    exporter: config.cloudProviderExporterSelector,
    nodeExporter: config.nodeExporterSelector,
    busy: 'mode!~"idle|iowait|steal", ' + config.nodeExporterSelector,
    problems: 'instance:cloud_provider:problem{%s}' % self.filters,
    notices: 'node:cloud_provider_notice_pending:seen',
  };

  local named(label, expr) = 'label_replace(%s, "%s", "(not known)", "%s", "")' % [expr, label, label];
  local nodesBy(title, label, nodes=names.nodes) =
    p.bars('Nodes by ' + title, label, 'sort_desc(topk(10, count by (%s) (%s)))' % [label, named(label, nodes)]) +
    { description: 'The ten most common values.' };
  local noNotices = p.otherwise('None. Notices need the DaemonSet, with --notices.');
  local needsDaemonSet = { description: 'Only for nodes that run the exporter themselves. A cluster pod cannot see this for other Nodes.' };

  local column = {
    node: ['node', 'Node', 380],
    provider: ['provider', 'Provider', 110],
    cluster: ['cloud_cluster', 'Cluster', null],
    zone: ['cloud_zone', 'Zone', null],
    type: ['instance_type', 'Type', null],
    capacity: ['capacity_type', 'Capacity', 110],
  };

  // A node that lacks its account is taken to be in the cluster of that name whose nodes have one.
  local clusters = |||
    count(
      group by (%(cluster)s, provider, cloud_cluster, account_id) (%(record)s{%(filters)s, cloud_cluster!="", account_id!=""})
      or on (%(cluster)s, provider, cloud_cluster)
      group by (%(cluster)s, provider, cloud_cluster) (%(record)s{%(filters)s, cloud_cluster!=""})
    ) or vector(0)
  ||| % names;

  // A target with no machine has none of the labels, so it passes the filters only while they are on All.
  local coresByZone =
    p.graph('Cores in use by zone', '{{cloud_zone}}',
            named('cloud_zone', 'sum by (cloud_zone) (rate(node_cpu_seconds_total{%(busy)s}[5m]) * on (%(machine)s) group_left (cloud_zone) %(selected)s)' % names)) +
    p.otherwise('No node_exporter is scraped.') + {
      targets+: [{
        refId: 'B',
        legendFormat: '(no exporter)',
        expr: 'sum(rate(node_cpu_seconds_total{%(busy)s, %(filters)s}[5m]) unless on (%(machine)s) %(record)s)' % names,
      }],
    };

  {
    uid: 'cloud-provider-exporter',
    title: 'Cloud providers',
    description: "Where each node runs. Needs the exporter's recording rules.",
    tags: ['cloud_provider_exporter'],
    links: [{ type: 'link', title: 'Runbook', url: config.cloudProviderRunbookURL, targetBlank: true }],
    time: { from: 'now-6h', to: 'now' },
    refresh: '1m',
    schemaVersion: 42,
    templating: {
      list: [{ type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' }] + [
        p.variable(variables[i].name, variables[i].title, 'label_values(%s{%s}, %s)' % [record, filters(variables[:i]), variables[i].label])
        for i in std.range(0, std.length(variables) - 1)
      ],
    },
    panels: p.layOut([
      p.row('Fleet'),
      p.number('Nodes', 'count(%(nodes)s)' % names) + p.otherwise('None. Are the recording rules loaded?'),
      p.number('Named clusters', clusters),
      p.number('Spot share', '(count(%(spot)s) or vector(0)) / count(%(nodes)s)' % names) +
      p.defaults({ unit: 'percentunit', decimals: 0 }),
      p.alarm('Exporters down', 'count(instance:cloud_provider:problem{%(filters)s, problem=~"ExporterDown|ExporterMissing"})' % names),
      p.alarm('Other problems', 'count(instance:cloud_provider:problem{%(filters)s, problem!~"ExporterDown|ExporterMissing"})' % names),
      p.alarm('Without labels', 'count(node_uname_info{%(nodeExporter)s, %(filters)s} unless on (%(machine)s) %(record)s)' % names) +
      { description: "node_exporter's targets whose instance label no exporter has." },
      p.graph('Nodes over time', '{{provider}}', 'count by (provider) (%(nodes)s)' % names) + p.defaults({ decimals: 0 }) + p.stacked,
      coresByZone + p.stacked,
      nodesBy('zone', 'cloud_zone'),
      nodesBy('instance type', 'instance_type'),
      nodesBy('pool', 'node_pool'),
      nodesBy('image', 'image_id', 'group by (%(machine)s, image_id) (cloud_provider_instance_info{%(filters)s})' % names) +
      needsDaemonSet + { title+: ' (DaemonSet)' },
      p.table('All nodes', 24, 11, names.nodes, [
        column.node, column.provider, column.cluster, column.zone, column.type, column.capacity, ['node_pool', 'Pool', null],
      ]),

      p.row('Problems'),
      p.table('Problems', 24, 7, names.problems, [
        ['problem', 'Problem', 170], column.node, ['instance', 'Instance', null], column.provider, column.cluster, column.zone,
      ]) + p.otherwise('None.') +
      { description: "The first problem of each node. The runbook says how to open the node's /explain." },
      p.graph('Nodes on which a source has failed', '{{method}}: {{reason}}',
              'count by (method, reason) (group by (%(machine)s, method, reason) (cloud_provider_metadata_failures_total) and on (%(machine)s) %(selected)s)' % names) +
      p.defaults({ decimals: 0 }) + p.otherwise('None.') + { gridPos+: { w: 24, h: 6 } } + { title+: ' (DaemonSet)', description: 'Since the exporter started. Healthy nodes count too, such as those behind hop limit 1.' },

      p.row('Notices (DaemonSet)'),
      p.table('Pending notices', 24, 7, '1000 * %(notices)s{%(filters)s}' % names, [
        ['Value', 'Due', 170], ['kind', 'Kind', 120], column.node, column.cluster, column.zone, column.type, column.capacity,
      ]) + p.times('Due') + noNotices,
      p.graph('Spot interruptions in the last day', '{{instance_type}} in {{cloud_zone}}', |||
        count by (instance_type, cloud_zone) (
          group by (%(cluster)s, node, instance_id, instance_type, cloud_zone) (max_over_time(%(notices)s{%(filters)s, kind="preemption"}[1d]))
        )
      ||| % names) + p.defaults({ decimals: 0 }) + noNotices + { gridPos+: { w: 24, h: 6 } },

      p.row('Connectivity (DaemonSet)'),
      p.graph('Nodes that reach each target', '{{target}}',
              'avg by (target) (cloud_provider_connectivity_success and on (%(machine)s) %(selected)s)' % names) +
      p.defaults({ unit: 'percentunit', max: 1 }) + p.otherwise('No --connectivity.url is set.'),
      p.table('Proxies', 12, 8, 'group by (node, proxy) (cloud_provider_exporter_proxy_info * on (%(machine)s) group_left (node) %(selected)s)' % names,
              [['node', 'Node', null], ['proxy', 'Proxy', null]]) +
      p.otherwise('No node uses a proxy.'),
    ]),
  }
