import { C, equal, fmt, rect, sig, unlike } from "../kit/plot.js";
import { name } from "./cells.js";
import { scatter } from "./scatter.js";

function cellOf({ x, lr, momentum }) {
  if (x === undefined) return { lr, momentum };
  return { lr: (1 - Math.SQRT2 * x) ** 2, momentum: Math.SQRT2 * x };
}

/** The learning rates that give the pair's effective step, and a third and three times that. */
function suggest(momentum, pair) {
  const rate = (pair.lr / (1 - pair.momentum)) * (1 - momentum);
  const [low, middle, high] = [rate / 3, rate, rate * 3].map((each) => sig(each, 2));
  return `At this momentum, the rates to try are ${low}, ${middle} and ${high}.`;
}

export function draw(settings, { width, data }) {
  const own = cellOf(settings);
  const step = own.lr / (1 - own.momentum);
  const atMost = (a, b) => a < b || equal(a, b);
  const [low, high] = data.plateau;
  const place = !atMost(low, step) ? "too small for" : atMost(step, high) ? "on" : "too large for";
  const { plot, cells, frame, marks, height } = scatter(data.grid, 1, width, data.pair, {
    steps: [step, low, high],
  });
  const band = [plot.X(low), plot.top, plot.X(high) - plot.X(low), plot.bottom - plot.top];
  const neighbours = [
    ...new Set([
      cells.findLast((cell) => atMost(cell.x, step)),
      cells.find((cell) => atMost(step, cell.x)),
    ]),
  ].filter(Boolean);
  const scores = neighbours.map((cell) => `${name(cell)} scores ${fmt(cell.score, 2)} %`);
  const tried = Math.max(...cells.map((cell) => cell.momentum));
  const note = [
    `Learning rate ${sig(own.lr)} and momentum ${sig(own.momentum)} make an effective step of`,
    `${unlike(step, data.plateau)}, which is ${place} the plateau.`,
    `Next to it, ${scores.join(" and ")}.`,
    own.momentum > tried
      ? `But no cell has a momentum above ${sig(tried)}, so this is a guess.`
      : "",
    "x" in settings ? "" : suggest(own.momentum, data.pair),
  ];
  return {
    svg: [
      rect(...band, C.green, { "fill-opacity": 0.14 }),
      frame,
      plot.vline(step, C.ink, { width: 2.5 }),
      marks,
    ],
    height,
    note: note.filter(Boolean).join(" "),
    values: { ...own, step, place, neighbours: neighbours.map((cell) => cell.score) },
  };
}
