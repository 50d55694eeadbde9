// Made by regpress, for #include. It needs Typst 0.13 or later, and no packages.
#{
  let rule-color = {{ 'rgb("%s")' % look.rules if look.rules else "black" }}
  // A font's asterisks are raised already.
  let raised(marks) = if marks.trim("*") == "" { marks } else { super(typographic: false, size: 0.72em, marks) }
  // A number, in two parts: up to its decimal mark, and from there on.
  let number(whole, rest) = (body: whole + rest, whole: whole)
  let cell(body, ..options) = (
    (align: center, indent: 0, colspan: 1, rowspan: 1, ruled: false, is-title: false, whole: none)
      + if type(body) == dictionary { body } else { (body: body) }
      + options.named()
  )
  // Gives each cell of a row its column. `none` holds the place of a cell that runs down from above.
  let placed(row) = {
    let x = 0
    for item in row {
      let item = cell(item) + (x: x)
      x += item.colspan
      if item.body != none { (item,) }
    }
  }

  // Sets a table in the largest size at which it fits the line. Widths are in ems.
  let fitted(head: (), groups: (), least-widths: (), notes: none, is-long: false) = layout(page => {
    let width-of(body) = measure(body).width / text.size
    let head = head.map(placed)
    let groups = groups.map(group => group + (rows: group.rows.map(placed)))
    let cells = (head + groups.map(group => group.rows)).flatten().filter(item => item != none)
    let count = least-widths.len()

    // What each column needs on either side of the decimal mark, and to wrap nothing.
    let (wholes, rests, natural) = ((0,) * count,) * 3
    for item in cells.sorted(key: item => item.colspan).filter(item => not item.is-title) {
      let (x, width) = (item.x, width-of(item.body) + item.indent)
      if item.whole != none {
        wholes.at(x) = calc.max(wholes.at(x), width-of(item.whole))
        rests.at(x) = calc.max(rests.at(x), width - width-of(item.whole))
        width = wholes.at(x) + rests.at(x)
      }
      let lacking = calc.max(0, width + 0.05 - natural.slice(x, count: item.colspan).sum())
      for column in range(x, x + item.colspan) { natural.at(column) += lacking / item.colspan }
    }
    let font-width = 1.05 * width-of({{ sample }}) / {{ sample_width }}
    let least = range(count).map(x => {
      calc.min(natural.at(x), calc.max(wholes.at(x) + rests.at(x) + 0.05, least-widths.at(x) * font-width))
    })

    let line = page.width / text.size
    let gap = if least.sum() + 1.2 * (count - 1) > line { 0.8 } else { 1.2 }
    let size = calc.min({{ largest_size }}, line / (least.sum() + gap * (count - 1)))
    let room = line / size - gap * (count - 1)
    let wanted = natural.sum() - least.sum()
    let granted = if wanted > 0 { calc.clamp((room - least.sum()) / wanted, 0, 1) } else { 0 }
    let widths = least.zip(natural).map(((least, natural)) => least + granted * (natural - least))
    // A narrow table is spread out, so that its notes have readable lines.
    let spare = if notes == none { 0 } else { calc.max(0, calc.min(room, 20) - widths.sum()) }
    let widths = widths.map(width => width + spare / count)

    let set-row(row, is-head: false, above: 0.25em, below: 0.25em) = for item in row {
      let is-number = item.whole != none
      let indent = if is-number {
        (widths.at(item.x) + wholes.at(item.x) - rests.at(item.x)) / 2 - width-of(item.whole)
      } else { item.indent }
      (table.cell(
        colspan: item.colspan,
        rowspan: item.rowspan,
        align: (if is-number { left } else { item.align }) + if is-head { bottom } else { top },
        inset: (left: indent * 1em, right: 0pt, top: above, bottom: if item.ruled { 0.4em } else { below }),
        stroke: if item.ruled { (bottom: 0.03em + rule-color) } else { (:) },
        item.body,
      ),)
    }
    // In a long table, one cell in a last column of no width keeps each group of rows on one page.
    let tie(rows) = if is-long { (table.cell(rowspan: rows, breakable: false, inset: 0pt, none),) }
    let rule(thickness) = (table.hline(stroke: thickness + rule-color),)
    let is-ruled(index) = index >= groups.len() or 0 in groups.at(index).rules

    set text(size: size * 1em)
    table(
      columns: widths.map(width => width * 1em) + if is-long { (0pt,) },
      column-gutter: (gap * 1em,) * (count - 1) + (0pt,),
      stroke: none,
      ..if head == () { rule(0.08em) } else {
        (table.header(..rule(0.08em), ..for (y, row) in head.enumerate() {
          set-row(row, is-head: true, above: 0.45em, below: if y == head.len() - 1 { 0.5em } else { 0.2em }) + tie(1)
        }, ..rule(0.05em)),)
      },
      ..for (index, group) in groups.enumerate() {
        for (y, row) in group.rows.enumerate() {
          let is-last = y == group.rows.len() - 1
          let has-room-above = y in group.rules or (index, y) == (0, 0) or row != none and row.first().is-title
          let has-room-below = y + 1 in group.rules or is-last and is-ruled(index + 1)
          if y in group.rules { rule(0.05em) }
          set-row(
            if row == none { () } else { row },
            above: if has-room-above { 0.55em } else { 0.25em },
            below: if has-room-below { 0.5em } else if is-last { 0.35em } else { 0.25em },
          )
          if y == 0 { tie(group.rows.len()) }
        }
      },
      ..rule(0.08em),
      ..if notes != none {
        let notes = table.cell(colspan: count, align: left, inset: (x: 0pt, top: 0.6em, bottom: 0.2em), text(0.88em, notes))
        (table.footer(repeat: false, notes),)
      },
    )
  })

  set text(number-type: "lining", number-width: "tabular", hyphenate: false)
  set par(justify: false, leading: 0.5em, first-line-indent: 0pt)
  // A word that may be wider than its column, such as an address, can break after any character.
  show regex("[!-~\\p{Latin}]{28,}"): word => word.text.clusters().map(box).join()
  set figure.caption(position: {{ "bottom" if table.caption_below else "top" }})
{% if not table.caption_below %}
  show figure.caption: set block(sticky: true)
{% endif %}
{% if table.floats and table.landscape %}
  set page(flipped: true)
{% endif %}
{% for piece in pieces %}

  let body = fitted(
    least-widths: ({{ piece.least_widths | join(", ") }},),
    is-long: {{ piece.is_long | lower }},
    head: (
{% for row in piece.head %}
      ({{ row | join(", ") }},),
{% endfor %}
    ),
    groups: (
{% for rows, rules in piece.groups %}
      (rules: ({% for position in rules %}{{ position }},{% endfor %}), rows: (
{% for row in rows %}
        ({{ row | join(", ") }},),
{% endfor %}
      )),
{% endfor %}
    ),
    notes: {{ piece.notes or "none" }},
  )
{% if table.floats %}
  {
    show figure: set block(breakable: {{ piece.is_long | lower }})
    [#figure(
      body,
      kind: table,
      caption: {{ piece.caption or "none" }},
      placement: {{ "none" if piece.is_long or pieces | length > 1 else placement }},
{% if loop.first %}
    ) #label({{ label }})]
{% else %}
      numbering: none,
      outlined: false,
    )]
{% endif %}
  }
{% else %}
  body
{% endif %}
{% endfor %}
}
