// The chapters give equations the paper's own numbers.
#set math.equation(numbering: none)
// A cell's output is only as wide as its content, which would leave a formula flush left.
#show math.equation.where(block: true): it => block(width: 100%, it)
#set par(first-line-indent: 0pt, spacing: 0.95em)
#show table: set par(justify: false)
#set table.cell(breakable: false)
#show table: set text(size: 8.5pt)
// A short table stays on one page.
#show table: it => layout(room => {
  block(breakable: measure(it, width: room.width).height > 9cm, it)
})
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
// A part's page lists its chapters; with their sections it would run over.
#state("outline-small-depth-state").update(1)

// The template numbers a chapter "2.", and would cite it with the stop.
#show ref: it => {
  let target = it.element
  if target == none or target.func() != heading or target.level != 1 { return it }
  let number = numbering(target.numbering, ..counter(heading).at(target.location()))
  let name = if it.supplement == auto { target.supplement } else { it.supplement }
  link(target.location())[#name~#number.trim(".")]
}

// A picture too tall for a page, with its caption, is made smaller.
#show image: it => layout(room => {
  let height = measure(it, width: room.width).height
  if height > 19cm { scale(19cm / height * 100%, reflow: true, box(width: room.width, it)) } else { it }
})

#let fold(title, body) = block(
  width: 100%,
  stroke: (left: 2pt + rgb("#2e8b57")),
  inset: (left: 9pt, y: 4pt),
  block(sticky: true, strong(title)) + body,
)
