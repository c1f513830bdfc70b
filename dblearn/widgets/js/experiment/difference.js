// A difference with its verdict, as dblearn.compare.Difference. The browser tests hold the two together.
import { mean } from "./cells.js";

/** Student's distribution function for whole degrees of freedom (Abramowitz and Stegun 26.7.3–4). */
function student(t, df) {
  const theta = Math.atan(t / Math.sqrt(df));
  const odd = df % 2;
  let [sum, term] = [0, odd ? Math.cos(theta) : 1];
  for (let k = odd; k <= df - 2; k += 2) {
    sum += term;
    term *= ((k + 1) / (k + 2)) * Math.cos(theta) ** 2;
  }
  return 0.5 + (odd ? (theta + Math.sin(theta) * sum) / Math.PI : (Math.sin(theta) * sum) / 2);
}

function wordsFor(low, high, rope, verdict) {
  if (low > 0 || high < 0) {
    const side = low > 0 ? "ahead" : "behind";
    if (verdict === "equivalent") return `${side}, by less than matters`;
    return verdict === "undecided" ? side : `${side}, by enough to matter`;
  }
  if (verdict === "equivalent") return verdict;
  if (high < rope) return "no gain that matters";
  return low > -rope ? "no loss that matters" : "undecided";
}

/** Cell i minus cell j. Python supplies each pair's spread, which needs every test image. */
export function difference(i, j, rope, { cells, spreads }) {
  const [a, b] = [cells[i].scores, cells[j].scores];
  const byFold = a.flatMap((x, k) => (x === null || b[k] === null ? [] : x - b[k]));
  const [folds, centre] = [byFold.length, mean(byFold)];
  const [scale, freedom, margin] = spreads[Math.max(i, j)][Math.min(i, j)] ?? [NaN, NaN, NaN];
  const below = (x) => (folds > 1 ? student((x - centre) / scale || 0, freedom) : NaN);
  const [low, high] = [centre - margin, centre + margin];
  const odds = {
    worse: below(-rope),
    equivalent: below(rope) - below(-rope),
    better: 1 - below(rope),
  };
  const verdicts = {
    better: low > rope,
    worse: high < -rope,
    equivalent: -rope < low && high < rope,
    undecided: true,
  };
  const verdict = Object.keys(verdicts).find((key) => verdicts[key]);
  const words = wordsFor(low, high, rope, verdict);
  return { byFold, folds, centre, scale, freedom, low, high, ...odds, verdict, words };
}
