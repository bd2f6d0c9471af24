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

  // The sizes are fixed, or each panel would choose its own by the number of its bars.
  bars(title, label, expr)::
    panel('bargauge', title, 6, 11, instant(expr) { legendFormat: '{{%s}}' % label }) + colours([{ color: 'blue', value: null }]) +
    defaults({ displayName: '${__field.labels.%s}' % label, decimals: 0, min: 0 }) + {
      options: lastValue {
        displayMode: 'basic',
        orientation: 'horizontal',
        namePlacement: 'top',
        valueMode: 'text',
        sizing: 'manual',
        minVizHeight: 26,
        maxVizHeight: 36,
        text: { titleSize: 12, valueSize: 12 },
      },
    },

  graph(title, legend, expr)::
    panel('timeseries', title, 12, 8, { expr: expr, legendFormat: legend }) + defaults({ min: 0 }) +
    { options: { legend: { displayMode: 'list', placement: 'bottom', showLegend: true }, tooltip: { mode: 'multi', sort: 'desc' } } },

  stacked:: defaults({ custom: { stacking: { mode: 'normal', group: 'A' }, fillOpacity: 35, showPoints: 'never' } }),

  // Each column is a label or Value, a heading of one word, and a width in pixels, or null for a share of the rest.
  // The query copies each label to its heading, which so shows in Explore and in an export too. Rows are sorted by the first column.
  table(title, width, height, expr, columns)::
    local headings = [column[1] for column in columns];
    local headed = std.foldl(function(inner, column)
      if column[0] == 'Value' then inner else 'label_replace(%s, "%s", "$1", "%s", "(.*)")' % [inner, column[1], column[0]], columns, expr);
    panel('table', title, width, height, instant(headed) { format: 'table' }) +
    defaults({ custom: { filterable: true, align: 'left', minWidth: 90 } }) + {
      transformations: [
        { id: 'calculateField', options: { mode: 'unary', unary: { operator: 'abs', fieldName: 'Value' }, alias: column[1] } }
        for column in columns
        if column[0] == 'Value'
      ] + [
        { id: 'filterFieldsByName', options: { include: { names: headings } } },
        { id: 'organize', options: { indexByName: { [headings[i]]: i for i in std.range(0, std.length(headings) - 1) } } },
        { id: 'sortBy', options: { sort: [{ field: headings[0] }] } },
      ],
      fieldConfig+: { overrides+: [
        { matcher: { id: 'byName', options: column[1] }, properties: [{ id: 'custom.width', value: column[2] }] }
        for column in columns
        if column[2] != null
      ] },
    },

  // The text of a panel that has no data. A table would put it in each empty cell too, so its columns get a blank.
  otherwise(text):: defaults({ noValue: text }) + {
    fieldConfig+: { overrides+: [{ matcher: { id: 'byType', options: 'string' }, properties: [{ id: 'noValue', value: ' ' }] }] },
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
