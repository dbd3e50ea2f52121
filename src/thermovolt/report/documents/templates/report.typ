// Lays out the items of report.json. Its strings are only ever shown, never evaluated, so they stay text.
// The mode is "whole", or for a long report "part" and then "footers", which are laid over the joined parts.
#let data = json("report.json")
#let colour = data.colours.pairs().map(((name, code)) => (name, rgb(code))).to-dict()
#let tint(tone) = colour.at(tone).lighten(92%)
#let quiet(body, size: 7.2pt) = text(size: size, fill: colour.muted, body)
#let open-finding = state("open finding")
#let hairline = 0.5pt + colour.rule
#let is-chinese = data.language == "zh"
#let mark(it) = if it.mark != none [#metadata(it.mark)<piece>]
#let shares(widths) = widths.map(width => width * 1fr)

#set document(title: data.title)
#set text(
  // Quotes and dashes are in Latin and Chinese fonts alike, and Chinese text wants the Chinese ones.
  font: data.fonts.map(name => if is-chinese and name not in data.chinese_fonts { (name: name, covers: "latin-in-cjk") } else { name }),
  lang: data.language,
  region: (zh: "CN", pt: "BR").at(data.language, default: none),
  size: 8.4pt, fill: colour.ink, hyphenate: false, cjk-latin-spacing: none,
)
// Chinese characters fill the whole line.
#let leading = if is-chinese { 0.65em } else { 0.5em }
#set par(leading: leading, spacing: leading + 0.2em)
#set block(spacing: 7pt)
#set page(
  paper: if data.paper == "letter" { "us-letter" } else { "a4" },
  margin: (x: 16mm, top: 14mm, bottom: 16mm),
  header: context if open-finding.get() != none { quiet(data.words.continued.replace("{number}", str(open-finding.get()))) },
  footer: if data.mode != "part" {
    context grid(
      columns: (1fr, auto),
      column-gutter: 12pt,
      quiet(data.footer),
      quiet(data.words.page_of.replace("{page}", str(here().page())).replace("{pages}", str(counter(page).final().first()))),
    )
  },
)
#show heading: set text(size: 14pt)
#show heading.where(level: 1): set block(above: 20pt, below: 8pt)
#show heading.where(level: 2): set block(above: 0pt, below: 6pt)
// A long file name has no spaces to break at.
#show regex("[!-~]{19,}"): name => name.text.matches(regex("[^/_]{1,12}[/_]?|[/_]")).map(piece => box(piece.text)).join()

#let title(words) = if words != "" {
  block(above: 11pt, below: 5pt, sticky: true, text(weight: "bold", fill: colour.accent, words))
}

#let badge(cell, size: 7.2pt) = box(
  fill: colour.at(cell.tone), radius: 2pt, inset: (x: 4pt), outset: (y: 2.4pt),
  text(size: size, weight: "bold", fill: white, cell.text),
)

#let cell-content(cell) = {
  if cell.jpeg != none {
    pad(y: -2pt, image(cell.jpeg, width: 10mm, height: 7.5mm, fit: "cover"))
  } else if cell.tone != none { badge(cell) } else if cell.link != none {
    let target = if data.mode == "whole" { label(cell.link) } else { "anchor:" + cell.link }
    link(target, text(weight: "bold", fill: colour.accent, cell.text))
  } else if cell.bold { strong(cell.text) } else { cell.text }
  if cell.detail != "" { (if cell.tone != none { parbreak() } else { linebreak() }) + quiet(cell.detail) }
}

#let table-block(it) = block(above: 11pt, breakable: it.is_worklist or it.rows.len() > 6 or it.rows.any(row => row.is_long), {
  if it.rows.first().is_first {
    title(it.title)
    if it.note != "" { block(sticky: true, below: 4pt, quiet(it.note)) }
  }
  table(
    columns: shares(it.widths),
    align: it.columns.map(column => if column.numeric { right } else { left }),
    inset: (x, _) => (left: 0pt, right: if x + 1 < it.columns.len() { 10pt } else { 0pt }, y: 4pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + colour.ink } else { hairline }),
    table.header(..it.columns.map(column => quiet(strong(column.title)))),
    ..for row in it.rows {
      row.cells.enumerate().map(((x, cell)) => table.cell(breakable: row.is_long, (if x == 0 { mark(row) }) + cell-content(cell)))
    },
  )
})

#let side-by-side(it) = block(above: 11pt, sticky: it.keep, breakable: not it.keep, grid(
  columns: it.lists.map(_ => 1fr),
  column-gutter: 16pt,
  ..it.lists.zip(it.widths).map(((list, widths)) => {
    title(list.title)
    grid(
      columns: shares(widths),
      inset: (x, _) => (y: 3.2pt, right: if x == 0 { 8pt } else { 0pt }),
      stroke: (top: hairline),
      ..list.facts.map(fact => (quiet(fact.name, size: 8pt), text(size: 8pt, fact.value))).flatten(),
    )
  }),
))

#let callout(it) = block(
  above: 4pt, below: 4pt, fill: tint(it.tone), radius: 3pt, inset: (x: 7pt, y: 6pt), sticky: it.keep, breakable: not it.keep,
  grid(
    columns: (auto, 1fr),
    column-gutter: 8pt,
    stack(box(width: 22mm), text(weight: "bold", fill: colour.at(it.tone), it.title)),
    it.lines.join(parbreak()),
  ),
)

#let tiles(it) = context {
  let (size, gutter) = (it.size * 1pt, 4pt)
  let card(tile, width, height: auto) = block(
    width: width * 1pt - gutter * (1 - 1 / it.tiles.len()), height: height, radius: 3pt, inset: (x: size * 0.45, y: size / 2),
    fill: if tile.tone == none { colour.wash } else { tint(tile.tone) },
  )[
    #text(size: size, weight: "bold", fill: colour.at(if tile.tone == none { "ink" } else { tile.tone }), tile.value) \
    #quiet(tile.name, size: 4.6pt + size / 5)
  ]
  let sized = it.tiles.zip(it.widths)
  let height = calc.max(..sized.map(each => measure(card(..each)).height))
  block(below: 4pt, breakable: false, stack(dir: ltr, spacing: gutter, ..sized.map(each => card(..each, height: height))))
}

#let share-bar(it) = block(above: 10pt, below: 10pt, breakable: false, {
  let total = it.shares.map(share => share.count).sum()
  grid(
    columns: it.shares.map(share => calc.max(share.count / total, 0.004) * 1fr),
    column-gutter: 1pt,
    ..it.shares.map(share => rect(width: 100%, height: 6pt, fill: colour.at(share.tone))),
  )
  quiet(it.title + data.words.colon.trim(), size: 8pt)
  for share in it.shares {
    h(10pt) + box(box(circle(radius: 2.6pt, fill: colour.at(share.tone))) + h(3pt) + quiet(share.text, size: 8pt))
  }
})

#let figures(it) = block(breakable: false, mark(it) + grid(
  columns: shares(it.figures.map(figure => figure.width)),
  column-gutter: 5pt,
  row-gutter: 4pt,
  ..it.figures.map(figure => image(figure.svg, width: 100%, alt: figure.caption)),
  ..it.figures.map(figure => quiet(figure.caption)),
))

#let card-picture(card) = if card.jpeg != none {
  block(below: 3pt, fill: colour.ink, image(card.jpeg, width: 23.5mm, height: 17.6mm, fit: "contain"))
}

#let card-words(card, size) = {
  set par(leading: leading - 0.1em)
  text(size: size, weight: "bold", card.name)
  if card.lines != () { quiet("\n" + card.lines.join("\n"), size: size) }
}

#let cards(it) = block(breakable: false, mark(it) + grid(
  columns: (1fr,) * it.across,
  column-gutter: if it.wordy { 14pt } else { 6pt },
  ..it.cards.map(card => if it.wordy {
    grid(columns: (25.5mm, 1fr), card-picture(card), card-words(card, 7.4pt))
  } else { card-picture(card) + card-words(card, 6pt) }),
))

#let signatures(it) = block(breakable: false, above: 14pt, {
  title(it.title)
  it.statement
  v(34pt)
  grid(
    columns: it.signers.map(_ => 1fr),
    column-gutter: 16pt,
    inset: (top: 4pt),
    stroke: (top: 0.6pt + colour.ink),
    ..it.signers.map(signer => [#strong(signer.name) #signer.value \ #quiet(it.caption)]),
  )
})

#let banner(it) = block(fill: gradient.linear(colour.ink, colour.accent, space: rgb), radius: 4pt, inset: (x: 16pt, y: 18pt), grid(
  columns: (1fr, auto),
  column-gutter: 16pt,
  align: horizon,
  {
    text(size: 21pt, weight: "bold", fill: white, data.title)
    if it.subtitle != "" { block(above: 10pt, text(size: 12pt, fill: colour.rule, it.subtitle)) }
  },
  if it.logo_png != none {
    context {
      let natural = measure(image(it.logo_png))
      let width = calc.min(40mm, 12mm * (natural.width / natural.height))
      block(fill: white, radius: 3pt, inset: 6pt, image(it.logo_png, width: width, alt: data.words.logo))
    }
  },
))

#let section-head(it) = {
  heading(mark(it) + it.title)
  if it.introduction != "" {
    let opening = it.anchor == "summary"
    block(sticky: true, below: 10pt, if opening { text(size: 10.5pt, it.introduction) } else { quiet(it.introduction, size: 8.4pt) })
  }
}

#let finding-head(it) = block(sticky: true, below: 9pt, grid(
  columns: (auto, 1fr, auto),
  column-gutter: 8pt,
  align: horizon,
  block(fill: colour.at(it.tone), radius: 4pt, inset: 9pt, mark(it) + text(size: 13pt, weight: "bold", fill: white, str(it.number))),
  // The bookmark has the number, which the page shows beside the title.
  [#[#show heading: _ => block(below: 6pt, it.title); #heading(level: 2, str(it.number) + ". " + it.title) #label(it.anchor)] #quiet(it.subtitle, size: 8.4pt)],
  it.badges.map(badge.with(size: 10pt)).join(h(4pt)),
))

#let layouts = (
  Banner: banner, Heading: section-head, Table: table-block, SideBySide: side-by-side, Callout: callout, Tiles: tiles,
  ShareBar: share-bar, Figures: figures, Cards: cards, Signatures: signatures,
)

#let lay-out(items) = for it in items {
  if it.new_page { pagebreak(weak: true) }
  if it.block == "FindingPage" {
    finding-head(it)
    open-finding.update(it.number)
    lay-out(it.blocks)
    open-finding.update(none)
  } else { layouts.at(it.block)(it) }
}

#lay-out(data.items)
#for _ in range(data.page_count) { page[] }
#if data.mode == "part" {
  context {
    let places = query(<piece>).map(it => (it.value, it.location().page(), it.location().position().y.pt()))
    [#metadata((places: places, pages: here().page()))<layout>]
  }
}
