import { C, group, rect, text } from "../kit/plot.js";
import { isNarrow, light } from "./parts.js";
import { encode, rubin } from "./rubin.js";

const [MESSAGES, COLOURS] = [
  ["vase", "faces"],
  ["black", "white"],
];
const WAYS = ["From the picture alone", "Knowing the foreground"];

/** The sender's two coin flips in a round: a hash, so that a link shows the same game. */
function secret(seed, round) {
  let h = Math.imul(seed + round + 11, 0x9e3779b1);
  h = Math.imul(h ^ (h >>> 15), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  const [message, foreground] = [MESSAGES[h >>> 31], COLOURS[(h >>> 30) & 1]];
  return { message, foreground, blackVase: encode(message, foreground) };
}

/** New coins. Every game opens on the same picture, which still has its two meanings. */
function newSeed() {
  const seed = 1 + Math.floor(Math.random() * 1e9);
  return secret(seed, 0).blackVase ? seed : newSeed();
}

function explain(rounds, peeked) {
  const warning = peeked ? " You have seen this round's foreground, so it counts as known." : "";
  if (!rounds.length) {
    return `The sender has tossed one coin for the message and one for the foreground colour. Which message was meant?${warning}`;
  }
  const { right, message, foreground } = rounds.at(-1);
  const scores = WAYS.map((way, told) => {
    const played = rounds.filter((round) => +round.told === told);
    return played.length
      ? ` ${way}: ${played.filter((round) => round.right).length} right of ${played.length}.`
      : "";
  });
  const verdict = `In round ${rounds.length} you were ${right ? "right" : "wrong"}: the sender meant the ${foreground} ${message}.`;
  return `${verdict} The picture is now round ${rounds.length + 1}'s.${scores.join("")}${warning}`;
}

/** A row of ticks and crosses for each way of playing, with the latest rounds that fit. */
function tally(rounds, width, top) {
  const left = Math.max(0, width / 2 - 160);
  return ["alone", "told"].map((way, told) => [
    rounds.some((round) => +round.told === told) &&
      text(left + 2, top + 22 * told, way, { fill: C.muted }),
    rounds
      .filter((round) => +round.told === told)
      .slice(-Math.floor((width - left - 42) / 21))
      .map(({ right }, i) => light(left + 52 + 21 * i, top + 22 * told, right)),
  ]);
}

/** `guesses` has a letter a round, v or f, in capitals if the foreground was known. */
export function draw({ guesses, told, seed: given }, { width, memo }) {
  // A game has no seed until its first guess, so each reader, and each Reset, gets new coins.
  memo.seed = given || guesses ? null : (memo.seed ?? newSeed());
  const seed = memo.seed ?? given;
  const rounds = [...guesses].map((letter, round) => {
    const coins = secret(seed, round);
    const guess = letter.toLowerCase();
    return { ...coins, told: letter !== guess, right: guess === coins.message[0] };
  });
  const { foreground, blackVase } = secret(seed, rounds.length);
  const round = `${seed} ${rounds.length}`;
  if (told) memo.revealed = round;
  const known = memo.revealed === round;

  const [large, small] = isNarrow(width) ? [width / 2 - 22, 54] : [200, 76];
  const [left, right, pitch] = [width / 4, (3 * width) / 4, small + 30];
  const heading = (x, y, s, fill) =>
    text(x, y, s, { anchor: "middle", bold: true, size: 14, fill });
  const candidates = MESSAGES.flatMap((message, column) =>
    COLOURS.map((colour, row) => {
      const possible = encode(message, colour) === blackVase && (!told || colour === foreground);
      const x = right + (column - 0.5) * Math.min(pitch + 6, width / 4);
      const y = 30 + row * pitch;
      return [
        possible &&
          rect(x - small / 2 - 4, y - 4, small + 8, small + 8, "none", {
            stroke: C.blue,
            "stroke-width": 2,
            rx: 4,
          }),
        group(
          { opacity: possible ? 1 : 0.22 },
          rubin(x - small / 2, y, small, encode(message, colour)),
        ),
        text(x, y + small + 14, `${colour} ${message}`, {
          anchor: "middle",
          size: isNarrow(width) ? 12 : 13,
          fill: possible ? C.ink : C.muted,
        }),
      ];
    }),
  );
  const bottom = 26 + Math.max(large + 22, 2 * pitch) + 16;
  const svg = [
    heading(left, 9, `Round ${rounds.length + 1}`),
    rubin(left - large / 2, 26, large, blackVase),
    told && heading(left, large + 39, `Foreground: ${foreground}`, C.blue),
    heading(right, 9, "It could mean"),
    candidates,
    tally(rounds, width, bottom),
  ];
  const buttons = MESSAGES.map((message) => [
    `The ${message}`,
    { seed, guesses: guesses + (known ? message[0].toUpperCase() : message[0]) },
  ]);
  const values = {
    blackVase,
    right: rounds.filter(({ right }) => right).length,
    ...(told && { foreground }),
  };
  return { svg, height: bottom + 33, note: explain(rounds, known && !told), buttons, values };
}
