// The pages of a review pack. __init__.py supplies `pack`, whose strings are only ever shown.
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
    h(1fr)
    [Page #here().page() of #counter(page).final().first()]
  })),
)
#show heading: it => block(
  width: 100%, above: 5pt, below: 10pt, sticky: true, inset: (bottom: 5pt),
  stroke: (bottom: 1pt + colour("accent")), text(13pt, it.body),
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

#let show-table(data) = {
  caption(data.title)
  if data.rows == () { remark(data.note, size: 9pt) } else {
    let body = text(data.size * 1pt, table(
      columns: data.columns.map(column => column.width * 1fr) + (0pt,),
      align: data.columns.map(column => if column.numeric { right } else { left }),
      inset: (x: pack.style.padding * 1em, y: 4.5pt),
      stroke: (_, y) => (bottom: if y == 0 { 0.8pt + colour("ink") } else { hairline }),
      table.header(..data.columns.map(column => text(colour("muted"), strong(column.title))), []),
      ..body-cells(data.rows, (data.note,).filter(note => note != "")),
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

#let statement(each, weight) = block(above: 11pt, {
  text(8.5pt, colour("accent"), strong(each.label))
  block(above: 5pt, text(10.5pt, weight: weight, each.text))
})

#let show-part(topic, part) = {
  block(above: 24pt, below: 5pt, sticky: true, text(8.5pt, colour("accent"), strong(topic)))
  heading(part.title)
  for (index, data) in part.blocks.enumerate() {
    // An opening sentence stays with what it introduces.
    if data.kind == "paragraph" { block(sticky: index == 0 and part.blocks.len() > 1, par(data.text)) }
    else if data.kind == "table" { show-table(data) }
    else { show-chart(data) }
  }
}

#text(19pt, strong(pack.title))
#block(above: 8pt, text(colour("muted"), pack.subtitle))
#verdict(pack.summary)
#for (index, each) in pack.summary.statements.enumerate() { statement(each, if index == 0 { "bold" } else { "regular" }) }
#block(above: 16pt, tiles(pack.summary))
#show-table(pack.summary.blockers)
#for caveat in pack.summary.caveats { block(above: 9pt, par(caveat)) }

// A short topic is not split between two pages.
#for slide in pack.slides {
  let body = show-part(slide.topic, slide)
  let room = (paper-height - top-margin - bottom-margin) * 0.55
  context block(above: 24pt, breakable: measure(body, width: width).height > room, body)
}
#for (index, section) in pack.sections.enumerate() {
  if index == 0 { pagebreak(weak: true) }
  show-part("Appendix", section)
}
#if pack.notice != "" { v(10pt) + remark(pack.notice) }
