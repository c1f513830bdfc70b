import { C, clamp, compared, equal, text } from "../kit/plot.js";
import { bisect, log } from "./maths.js";
import { isNarrow, light, lights, pinned } from "./parts.js";
import { END, isEnd, quadrant, sinCos, solutions, spell } from "./quadrant.js";

const EQUATIONS = [
  ["Eq. 16", "1 − sin φ = 2 sin φ · log_{λ} cos φ"],
  ["Eq. 23", "1 − cos φ = 2 cos φ · log_{λ} sin φ"],
];
const basesAt = (angle) => solutions(angle, "assumptions");

/** Near the ends of the arc, floating point cannot tell a solution from 0 or from 1. */
const usable = (base) => (base > 1e-300 && !equal(base, 1) ? base : NaN);

/** The angles at which a base below 1 solves each equation. */
function anglesFor(base) {
  const angle = base < 1 ? bisect((phi) => basesAt(phi)[0] - base, 1e-6, 89) : NaN;
  return [angle, 90 - angle];
}

function check(angle, base, i) {
  const [factor, argument] = sinCos(i ? 90 - angle : angle);
  // A base very near 1 has too few digits left to give the right side back.
  const solved = base === usable(basesAt(angle)[i]);
  const right = solved ? 1 - factor : 2 * factor * log(argument, base);
  return { right: isEnd(angle) ? NaN : right, left: 1 - factor };
}

/** A button that solves an equation by moving the base or, where no base will do, the angle. */
function solver(angle, base, i) {
  const label = `Solve ${EQUATIONS[i][0]}`;
  const needed = usable(basesAt(angle)[i]);
  if (needed) return [label, { base: needed }];
  const kept = usable(base) < 1 ? base : 0.5;
  return [label, { base: kept, angle: anglesFor(kept)[i] }];
}

function explain(angle, base, holds) {
  const needs = basesAt(angle).map((needed) => spell(needed, base));
  if (isEnd(angle)) return END;
  if (base === 1)
    return "Base 1 has no logarithm, so neither right side has a value. The curves only approach it.";
  if (holds[0] && holds[1])
    return "Both equations hold. The curves are mirror images, so they meet at 45° by symmetry alone.";
  if (holds[0] || holds[1])
    return `The point is on the curve of Eq. ${holds[0] ? 16 : 23}, so that equation holds. At this angle the other needs a base of ${needs[holds[0] ? 1 : 0]}.`;
  return `Neither equation holds. At this angle Eq. 16 needs a base of ${needs[0]}, and Eq. 23 one of ${needs[1]}. Drag the point on the chart onto a curve.`;
}

/** On a phone the equation takes two lines of its own, beside the arc. */
function narrowLight(box, i, { holds, text: evidence }) {
  const [name, equation] = EQUATIONS[i];
  const [left, right] = equation.split(" = ");
  const [x, y] = [box.x + 27, box.y + 58 * i];
  const style = { bold: true, size: 12.5, fill: holds ? C.green : C.ink };
  return [
    light(box.x + 12, y + 16, holds),
    text(x, y, `${name}: ${left}`, style),
    text(x, y + 16, `= ${right}`, style),
    text(x, y + 33, evidence, { size: 12.5, fill: C.muted }),
  ];
}

export function draw({ angle, base }, { width }) {
  const { svg, height, plane, spare, angleAt } = quadrant(width, angle, "assumptions");
  const sides = [0, 1].map((i) => check(angle, base, i));
  const verdicts = sides.map(({ left, right }) => compared(left, right));
  const holds = verdicts.map((verdict) => verdict.holds);
  const half = (width - 18) / 11;
  const checks = isNarrow(width)
    ? verdicts.map((verdict, i) => narrowLight(spare, i, verdict))
    : verdicts.map((verdict, i) =>
        lights({ x: i * (5 * half + 18), y: height + 10, h: 34 }, [
          [EQUATIONS[i][1], { ...verdict, text: `${EQUATIONS[i][0]}: ${verdict.text}` }],
        ]),
      );
  return {
    svg: [svg, pinned(plane, angle, base, C.ink, "plane"), checks],
    height: height + (isNarrow(width) ? 0 : 48),
    note: explain(angle, base, holds),
    values: { rights: sides.map(({ right }) => right), bases: basesAt(angle), holds },
    buttons: [0, 1].map((i) => solver(angle, base, i)),
    // In the plane both settings move, and it is the base that takes the point onto a curve.
    special: (now, handle) => ({
      base: basesAt(now.angle).map(usable),
      angle: handle === "plane" ? [] : anglesFor(now.base),
    }),
    drag: (x, y, handle) =>
      handle === "arc"
        ? { angle: angleAt(x, y) }
        : { angle: clamp(plane.X.invert(x), 0, 90), base: clamp(plane.Y.invert(y), 0.01, 1) },
  };
}
