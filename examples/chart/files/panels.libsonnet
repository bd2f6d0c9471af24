// Grafana's panels. Each has a width and a height, from which layOut finds its place.
local datasource = { type: 'prometheus', uid: '${datasource}' };

local panel(type, title, width, height, target) = {
  type: type,
  title: title,
  datasource: datasource,
  gridPos: { w: width, h: height },
  targets: [target { refId: 'A' }],
  fieldConfig: { defaults: {}, overrides: [] },
};
local instant(expr) = { expr: expr, instant: true, range: false };
local defaults(values) = { fieldConfig+: { defaults+: values } };
local colours(steps) = defaults({ thresholds: { mode: 'absolute', steps: steps } });
local lastValue = { reduceOptions: { calcs: ['lastNotNull'] } };

{
  defaults:: defaults,

  row(title):: { type: 'row', title: title, collapsed: false, panels: [], gridPos: { w: 24, h: 1 } },

  number(title, expr)::
    panel('stat', title, 4, 4, instant(expr)) + colours([{ color: 'text', value: null }]) + { options: lastValue { graphMode: 'none' } },

  // A number that should be 0.
  alarm(title, expr)::
    self.number(title, expr + ' or vector(0)') + colours([{ color: 'green', value: null }, { color: 'red', value: 1 }]),

  bars(title, label, expr)::
    panel('bargauge', title, 6, 8, instant(expr) { legendFormat: '{{%s}}' % label }) + colours([{ color: 'blue', value: null }]) +
    defaults({ displayName: '${__field.labels.%s}' % label, decimals: 0, min: 0 }) +
    { options: lastValue { displayMode: 'basic', orientation: 'horizontal' } },

  graph(title, legend, expr)::
    panel('timeseries', title, 12, 8, { expr: expr, legendFormat: legend }) + defaults({ min: 0 }) +
    { options: { legend: { displayMode: 'list', placement: 'bottom', showLegend: true }, tooltip: { mode: 'multi', sort: 'desc' } } },

  // The node comes first. The value is hidden, unless valueColumn names it.
  table(title, width, expr, valueColumn=null)::
    panel('table', title, width, 8, instant(expr) { format: 'table' }) + defaults({ custom: { filterable: true } }) + {
      transformations: [{
        id: 'organize',
        options: {
          excludeByName: { Time: true, __name__: true, Value: valueColumn == null },
          indexByName: { node: 0 },
          renameByName: if valueColumn == null then {} else { Value: valueColumn },
        },
      }],
    },

  // Shows a column of milliseconds as times, and 0 as a time that is not known.
  times(column):: {
    fieldConfig+: { overrides+: [{
      matcher: { id: 'byName', options: column },
      properties: [
        { id: 'unit', value: 'dateTimeAsIso' },
        { id: 'mappings', value: [{ type: 'value', options: { '0': { text: 'not given' } } }] },
      ],
    }] },
  },

  // All is a pattern that also matches the machines where the label is empty.
  variable(name, title, query):: {
    type: 'query',
    name: name,
    label: title,
    datasource: datasource,
    query: query,
    multi: true,
    includeAll: true,
    allValue: '.*',
    current: { text: 'All', value: '$__all' },
    refresh: 2,  // when the time range changes
    sort: 1,  // alphabetical
  },

  // Places panels from left to right, on lines that are 24 wide.
  layOut(panels)::
    std.foldl(function(placed, next)
      local last = if placed == [] then { x: 0, y: 0, w: 0, h: 0 } else placed[std.length(placed) - 1].gridPos;
      local fits = last.x + last.w + next.gridPos.w <= 24;
      placed + [next {
        id: std.length(placed) + 1,
        gridPos+: if fits then { x: last.x + last.w, y: last.y } else { x: 0, y: last.y + last.h },
      }], panels, []),
}
