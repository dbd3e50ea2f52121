// Lays out the blocks of report.json. Its strings are only ever shown, never evaluated, so they stay text.
#let data = json("report.json")
#let report = data.report
#let colour = data.colours.pairs().map(((name, code)) => (name, rgb(code))).to-dict()
#let tint(tone) = colour.at(tone).lighten(92%)
#let quiet(body, size: 7.2pt) = text(size: size, fill: colour.muted, body)
#let open-finding = state("open finding")
#let hairline = 0.5pt + colour.rule

#set document(title: report.title)
#set text(font: data.fonts, size: 8.4pt, fill: colour.ink, hyphenate: false, cjk-latin-spacing: none)
#set par(leading: 0.5em, spacing: 0.6em)
#set block(spacing: 7pt)
#set page(
  paper: if report.paper == "letter" { "us-letter" } else { "a4" },
  margin: (x: 16mm, top: 14mm, bottom: 15mm),
  header: context if open-finding.get() != none { quiet[Finding #open-finding.get(), continued] },
  footer: context grid(
    columns: (1fr, auto),
    column-gutter: 12pt,
    quiet(report.footer),
    quiet[Page #counter(page).display() of #counter(page).final().first()],
  ),
)
#show heading: set text(size: 14pt)
#show heading.where(level: 1): set block(above: 20pt, below: 8pt)
#show heading.where(level: 2): set block(above: 0pt, below: 5pt)
// A long file name has no spaces to break at.
#show regex("[!-~]{19,}"): name => name.text.matches(regex("[^/_]{1,12}[/_]?|[/_]")).map(piece => box(piece.text)).join()

#let title(words) = if words != "" {
  block(above: 11pt, below: 4pt, sticky: true, text(weight: "bold", fill: colour.accent, words))
}

#let badge(cell, size: 7.2pt) = box(
  fill: colour.at(cell.tone), radius: 2pt, inset: (x: 4pt), outset: (y: 2.4pt),
  text(size: size, weight: "bold", fill: white, cell.text),
)

#let cell-content(cell) = {
  if cell.jpeg != none {
    pad(y: -2pt, image(cell.jpeg, width: 10mm, height: 7.5mm, fit: "cover"))
  } else if cell.tone != none { badge(cell) } else if cell.link != none {
    link(label(cell.link), text(weight: "bold", fill: colour.accent, cell.text))
  } else { cell.text }
  if cell.detail != "" { linebreak() + quiet(cell.detail) }
}

#let is-long(cell) = (cell.text + cell.detail).len() > 600

#let table-block(it) = block(above: 11pt, breakable: it.rows.len() > 6 or it.rows.flatten().any(is-long), {
  title(it.title)
  table(
    columns: it.columns.map(column => column.width * 1fr),
    align: it.columns.map(column => if column.numeric { right } else { left }),
    inset: (x, _) => (left: if x == 0 { 0pt } else if it.columns.at(x - 1).numeric { 14pt } else { 7pt }, right: 0pt, y: 3.6pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + colour.ink } else { hairline }),
    table.header(..it.columns.map(column => quiet(strong(column.title)))),
    ..it.rows.flatten().map(cell => table.cell(breakable: is-long(cell), cell-content(cell))),
  )
})

#let side-by-side(it) = block(above: 11pt, grid(
  columns: it.lists.map(_ => 1fr),
  column-gutter: 16pt,
  ..it.lists.map(list => {
    show regex("[0-9.]+ (°[CF]|%)"): box
    title(list.title)
    grid(
      columns: (23mm, 1fr),
      inset: (y: 3.2pt),
      stroke: (top: hairline),
      ..list.facts.map(fact => (quiet(fact.name, size: 8pt), text(size: 8pt, fact.value))).flatten(),
    )
  }),
))

#let callout(it) = block(above: 4pt, below: 4pt, fill: tint(it.tone), radius: 3pt, inset: (x: 7pt, y: 6pt), grid(
  columns: (17mm, 1fr),
  text(weight: "bold", fill: colour.at(it.tone), it.title),
  it.lines.join(parbreak()),
))

#let tiles(it, size) = block(below: 4pt, grid(
  columns: it.tiles.map(_ => 1fr),
  column-gutter: 4pt,
  ..it.tiles.map(tile => {
    let toned = tile.tone != none
    block(width: 100%, radius: 3pt, inset: (left: size / 2, y: size / 2), fill: if toned { tint(tile.tone) } else { colour.wash })[
      #text(size: size, weight: "bold", fill: colour.at(if toned { tile.tone } else { "ink" }), tile.value) \
      #quiet(tile.name, size: 4.6pt + size / 5)
    ]
  }),
))

#let share-bar(it) = block(above: 10pt, below: 10pt, {
  let total = it.shares.map(share => share.count).sum()
  grid(
    columns: it.shares.map(share => calc.max(share.count / total, 0.004) * 1fr),
    column-gutter: 1pt,
    ..it.shares.map(share => rect(width: 100%, height: 6pt, fill: colour.at(share.tone))),
  )
  quiet(size: 8pt)[Images:]
  for share in it.shares {
    h(10pt) + box(circle(radius: 2.6pt, fill: colour.at(share.tone))) + h(3pt) + quiet(share.text, size: 8pt)
  }
})

#let figures(it) = block(breakable: false, grid(
  columns: it.figures.map(figure => figure.width * 1fr),
  column-gutter: 5pt,
  row-gutter: 4pt,
  ..it.figures.map(figure => image(figure.svg, width: 100%, alt: figure.caption)),
  ..it.figures.map(figure => quiet(figure.caption)),
))

#let gallery(it) = {
  let picture(card) = if card.jpeg != none {
    block(below: 3pt, fill: colour.ink, image(card.jpeg, width: 23.5mm, height: 17.6mm, fit: "contain"))
  }
  let words(card, size) = {
    set par(leading: 0.4em)
    text(size: size, weight: "bold", card.name)
    for line in card.lines { linebreak() + quiet(line, size: size) }
  }
  let across = if it.wordy { 2 } else { 7 }
  for cards in it.cards.chunks(across) {
    block(breakable: false, grid(
      columns: (1fr,) * across,
      column-gutter: if it.wordy { 14pt } else { 6pt },
      ..cards.map(card => if it.wordy {
        grid(columns: (25.5mm, 1fr), picture(card), words(card, 7.4pt))
      } else { picture(card) + words(card, 6pt) }),
    ))
  }
}

#let signatures(it) = block(breakable: false, above: 14pt, {
  title("Sign-off")
  it.statement
  v(34pt)
  grid(
    columns: it.signers.map(_ => 1fr),
    column-gutter: 16pt,
    inset: (top: 4pt),
    stroke: (top: 0.6pt + colour.ink),
    ..it.signers.map(signer => [#strong(signer.name) #signer.value \ #quiet[Signature and date]]),
  )
})

#let finding-head(it) = block(sticky: true, below: 9pt, grid(
  columns: (auto, 1fr, auto),
  column-gutter: 8pt,
  align: horizon,
  block(fill: colour.at(it.tone), radius: 4pt, inset: 9pt, text(size: 13pt, weight: "bold", fill: white, str(it.number))),
  [#heading(level: 2, it.title) #label(it.anchor) #quiet(it.subtitle, size: 8.4pt)],
  it.badges.map(badge.with(size: 10pt)).join(h(4pt)),
))

#let lay-out(blocks, tile-size: 22pt) = for (index, it) in blocks.enumerate() {
  if it.block == "FindingPage" {
    if index > 0 { pagebreak() }
    finding-head(it)
    open-finding.update(it.number)
    lay-out(it.blocks, tile-size: 11.5pt)
    open-finding.update(none)
  } else {
    let layouts = (
      Table: table-block, SideBySide: side-by-side, Callout: callout, Tiles: it => tiles(it, tile-size),
      ShareBar: share-bar, Figures: figures, Gallery: gallery, Signatures: signatures,
    )
    layouts.at(it.block)(it)
  }
}

#block(fill: gradient.linear(colour.ink, colour.accent, space: rgb), radius: 4pt, inset: (x: 16pt, y: 18pt), grid(
  columns: (1fr, auto),
  column-gutter: 16pt,
  align: horizon,
  {
    text(size: 21pt, weight: "bold", fill: white, report.title)
    if report.subtitle != "" { block(above: 10pt, text(size: 12pt, fill: colour.rule, report.subtitle)) }
  },
  if report.logo_png != none {
    context {
      let natural = measure(image(report.logo_png))
      let width = calc.min(40mm, 12mm * (natural.width / natural.height))
      block(fill: white, radius: 3pt, inset: 6pt, image(report.logo_png, width: width, alt: "Logo"))
    }
  },
))

#for section in report.sections {
  if section.new_page { pagebreak(weak: true) }
  heading(section.title)
  if section.introduction != "" {
    let opening = section.anchor == "summary"
    block(sticky: true, below: 10pt, if opening { text(size: 10.5pt, section.introduction) } else { quiet(section.introduction, size: 8.4pt) })
  }
  lay-out(section.blocks)
}
