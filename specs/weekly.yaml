title: "Weekly sales: {{ params.region }}"
date: "The week before Monday, {{ params.monday | date }}"
theme:
  font: sans-serif
  colors: ['#0b5c6e', '#c2571a']
  footer: Simulated orders, for illustration. Questions to analyst@example.org

# The simulated orders end with 2026. A scheduled spec reads its orders with `sql`, and has
# `monday: last monday`, which is still the same Monday when a failed run is tried again on Tuesday.
params:
  region: North
  monday: 2026-12-28

data:
  regions:
    csv: |
      region,manager,opened,size,growth
      North,north@example.org,2026-01-05,900,0.20
      South,south@example.org,2026-01-05,1400,-0.08
      Online,online@example.org,2026-11-30,300,2.50
  orders:
    seed: params.region
    simulate:
      day: as.Date("2026-01-05") + rep(0:363, each = 3)
      product: rep(c("Chairs", "Desks", "Lamps"), 364)
      price: rep(c(120, 340, 45), 364) * rep(runif(52, 0.95, 1.05), each = 21)
      trend: 1 + entry.growth * (day - entry.opened) / 365
      revenue: price * rpois(n(), pmax(entry.size * trend * 12 / price, 0))
    steps:
      - filter: [day >= entry.opened, day < params.monday]
      - mutate: {week: 'floor_date(day, "week", week_start = 1)'}
  weeks:
    from: orders
    steps:
      - summarize: {units: sum(revenue / price), revenue: sum(revenue)}
        by: week
  week_before:
    from: weeks
    steps:
      - filter: week == params.monday - 14
  products:
    from: orders
    steps:
      - summarize:
          earlier: sum(revenue[week == params.monday - 14])
          latest: sum(revenue[week == params.monday - 7])
        by: product
      - mutate: {growth: 'ifelse(earlier > 0, latest / earlier - 1, NA)', share: latest / sum(latest)}
      - arrange: desc(latest)

labels: {week: Week, revenue: Revenue, units: Units sold, product: Product, perUnit: Revenue per unit}

models:
  trend: {data: weeks, formula: revenue ~ as.numeric(week), optional: {min_rows: 12}}

analyses:
  outlook: {kind: forecast, model: trend, over: week, horizon: 6}

numbers:
  revenue: data.weeks.revenue[-1]
  units: data.weeks.units[-1]
  perUnit: numbers.revenue / numbers.units

figures:
  outlook: {kind: curve, data: outlook, y_format: $, height: 3.6, caption: Weekly revenue and the next six weeks}
  so_far: {kind: bar, data: weeks, x: week, y: revenue, y_format: $, height: 3, caption: Weekly revenue since opening}

tables:
  products:
    kind: data
    data: products
    caption: Revenue by product
    columns: [product, latest, earlier, growth, share]
    labels: {latest: This week, earlier: Last week, growth: Change, share: Share}
    column_formats: {latest: $, earlier: $, growth: change, share: percent}

document:
  body: ../reports/weekly.md
  layout: brief
  formats: [pdf, html]
  file_name: "sales-{{ params.region }}"

for_each:
  region: {data: regions, key: region}

assertions:
  the week is whole: params.monday - (data.weeks.week | max) == 7
  Sunday's orders have arrived: params.monday - (data.orders.day | max) == 1
  no revenue is missing: data.orders.revenue | missing == 0
  revenue has not halved: {warn: "numbers.revenue > (data.week_before.revenue | sum) / 2"}

deliver:
  email: {to: "{{ entry.manager }}", on_failure: analyst@example.org}
