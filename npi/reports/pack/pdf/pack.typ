// The pages of a review pack. inputs.py supplies `pack`, whose strings are only ever shown.
#let pack = json(bytes(sys.inputs.pack))
#let colour(name) = rgb(pack.colours.at(name))
#let shade(tone, part) = rgb(pack.tones.at(tone).at(part))
#let (width, gutter) = (pack.style.width * 1pt, pack.style.gutter * 1pt)
#let (top-margin, bottom-margin, paper-height) = (58pt, 58pt, 297mm)
#let (fewest-rows, tallest-whole-table) = (2, 170pt)
#let hairline = 0.5pt + colour("rule")

#let mark(words) = box(stroke: 0.9pt + colour("ink"), inset: (x: 5pt, y: 3pt), strong(words))

#set document(title: pack.name)
#set text(font: pack.families, size: 9.5pt, fill: colour("ink"), ligatures: false, overhang: false, top-edge: 0.72em)
// State marks come from a font that draws them small.
#show regex("[✔✖○◔◆■□▲●]"): set text(1.25em, top-edge: 0.55em)
#set par(leading: 0.5em, spacing: 1.2em, linebreaks: "simple")
#set page(
  paper: "a4",
  margin: (x: (210mm - width) / 2, top: top-margin, bottom: bottom-margin),
  header-ascent: 12pt,
  header: context text(8pt, grid(
    columns: (1fr, auto),
    align: horizon,
    text(colour("muted"), if here().page() > 1 { pack.header }), pack.marks.map(mark).join(h(5pt)),
  )),
  footer-descent: 12pt,
  footer: context text(7pt, colour("muted"), block(stroke: (top: hairline), inset: (top: 6pt), {
    pack.footer
    linebreak()
    if pack.ledger-hash != "" [Ledger hash #pack.ledger-hash]
    h(1fr)
    [Page #here().page() of #counter(page).final().first()]
  })),
)
#show heading.where(level: 1): it => block(
  width: 100%, above: 22pt, below: 10pt, sticky: true, inset: (bottom: 5pt),
  stroke: (bottom: 1pt + colour("accent")), text(14pt, colour("accent"), it.body),
)

#let caption(words) = if words != "" {
  block(above: 14pt, below: 6pt, sticky: true, text(10pt, strong(words)))
}
#let remark(words, size: 8pt) = if words != "" { block(above: 5pt, text(size, colour("muted"), words)) }

#let body-cell(cell, breakable) = table.cell(
  breakable: breakable,
  fill: if cell.tone != none { shade(cell.tone, "fill") },
  {
    if cell.tone == none { cell.text } else { text(shade(cell.tone, "ink"), strong(cell.text)) }
    if cell.note != "" { linebreak() + text(pack.style.note-scale * 1em, cell.note) }
  },
)

// An unseen last column binds the first rows together, and the last rows to the table's note,
// so that none of them is alone on a page.
#let body-cells(rows, notes) = {
  let is-tall(row) = row.any(cell => cell.tall)
  let bound = rows.len() >= 2 * fewest-rows and not rows.any(is-tall)
  let last-bound = rows.len() - fewest-rows
  let binding(count) = (table.cell(rowspan: count, breakable: false, stroke: none)[],)
  for (index, row) in rows.enumerate() {
    row.map(cell => body-cell(cell, is-tall(row)))
    if not bound or (fewest-rows <= index and index < last-bound) { ([],) }
    else if index == 0 { binding(fewest-rows) }
    else if index == last-bound { binding(fewest-rows + notes.len()) }
  }
  for note in notes {
    let placing = (colspan: rows.first().len(), inset: (x: 0pt, top: 5pt, bottom: 0pt), align: left)
    (table.cell(..placing, stroke: (bottom: none), remark(note)),)
    if not bound { (table.cell(stroke: none)[],) }
  }
}

#let show-table(data, most: none, leading: 4.5pt) = {
  caption(data.title)
  if data.rows == () { remark(data.note, size: 9pt) } else {
    let rows = if most == none { data.rows } else { data.rows.slice(0, calc.min(most, data.rows.len())) }
    let overleaf = if rows != data.rows { str(data.rows.len() - rows.len()) + " more overleaf." } else { "" }
    let body = text(data.size * 1pt, table(
      columns: data.columns.map(column => column.width * 1fr) + (0pt,),
      align: data.columns.map(column => if column.numeric { right } else { left }),
      inset: (x: pack.style.padding * 1em, y: leading),
      stroke: (_, y) => (bottom: if y == 0 { 0.8pt + colour("ink") } else { hairline }),
      table.header(..data.columns.map(column => text(colour("muted"), strong(column.title))), []),
      ..body-cells(rows, (overleaf, data.note).filter(note => note != "")),
    ))
    context block(breakable: measure(body, width: data.width * 1pt).height > tallest-whole-table, body)
  }
}

#let show-chart(data) = {
  caption(data.title)
  for (index, part) in data.parts.enumerate(start: 1) {
    block(breakable: false, {
      image(bytes(part), format: "svg", width: 100%, alt: data.title)
      if index == data.parts.len() { remark(data.note) }
    })
  }
}

#let verdict(summary) = block(
  width: 100%, above: 11pt, below: 10pt, inset: (x: 12pt, y: 9pt),
  fill: shade(summary.tone, "fill"), stroke: (left: 3pt + shade(summary.tone, "ink")),
  {
    text(13pt, shade(summary.tone, "ink"), strong(summary.verdict))
    if summary.reason != "" { block(above: 7pt, summary.reason) }
  },
)

#let tiles(summary) = grid(
  columns: (1fr,) * summary.figures-across, gutter: 8pt, inset: (left: 7pt, y: 1pt),
  stroke: (left: 1.5pt + colour("rule")),
  ..summary.figures.map(figure => {
    text(8pt, colour("muted"), figure.label)
    block(above: 4.5pt, text(12pt, strong(figure.value)))
    remark(figure.note, size: 7.5pt)
  }),
)

#let page-one(summary, most) = {
  let brief = show-table.with(most: most, leading: 4pt)
  let abreast(parts) = block(above: 14pt, grid(
    columns: parts.map(data => data.width * 1fr), gutter: gutter,
    ..parts.map(data => if data.kind == "table" { brief(data) } else { show-chart(data) }),
  ))
  text(19pt, strong(pack.title))
  block(above: 8pt, text(colour("muted"), pack.subtitle))
  verdict(summary)
  tiles(summary)
  brief(summary.blockers)
  abreast((summary.decisions, summary.trend).filter(data => data != none))
  for grids in summary.grids { abreast(grids) }
}

// Page one is always one page: it shrinks a little, then sends rows overleaf, and only then shrinks more.
#context {
  let summary = pack.summary
  let room = paper-height - top-margin - bottom-margin - 1pt
  let laid(zoom, most) = block(width: width / zoom, page-one(summary, most))
  let height(zoom, most) = measure(laid(zoom, most)).height * zoom
  let tries = (1, 0.96, 0.92, 0.88, 0.84).map(zoom => (zoom, none)) + (10, 8, 6, 5, 4, 3, 2).map(most => (0.84, most))
  let (zoom, most) = tries.find(each => height(..each) <= room or each == tries.last())
  place(scale(zoom * calc.min(1, room / height(zoom, most)) * 100%, reflow: true, laid(zoom, most)))
  let cut = (summary.blockers, summary.decisions, ..summary.grids.flatten()).filter(data => (
    most != none and data.rows.len() > most
  ))
  if cut != () or pack.sections != () or pack.notice != "" { pagebreak() }
  for data in cut { show-table(data) }
}

#for section in pack.sections {
  heading(section.title)
  for (index, data) in section.blocks.enumerate() {
    // A section's opening sentence stays with what it introduces.
    if data.kind == "paragraph" { block(sticky: index == 0 and section.blocks.len() > 1, par(data.text)) }
    else if data.kind == "table" { show-table(data) }
    else { show-chart(data) }
  }
}
#if pack.notice != "" { v(10pt) + remark(pack.notice) }
