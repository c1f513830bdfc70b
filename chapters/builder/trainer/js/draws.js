// What dblearn/train/draws.py draws for the first fold, so that the page repeats Python's training.
import { range } from "../../../../dblearn/widgets/js/kit/numbers.js";
import { RandomState } from "./random.js";

const STREAMS = { folds: 1, weights: 3, order: 4, dropout: 5 };
const stream = (seed, name, epoch = 0) => new RandomState([seed, STREAMS[name], 0, epoch]);

// Each layer's size, and where layout.h keeps the weight from PyTorch's input i to its output o.
const LAYERS = [
  { inputs: 9, outputs: 16, place: (o, i) => i * 16 + o },
  { inputs: 144, outputs: 32, place: (o, i) => o * 144 + (i % 9) * 16 + Math.floor(i / 9) },
  { inputs: 1568, outputs: 128, place: (o, i) => ((i % 49) * 32 + Math.floor(i / 49)) * 128 + o },
  { inputs: 128, outputs: 10, place: (o, i) => o * 128 + i },
];

/** The training images of the first fold, as scikit-learn's StratifiedKFold cuts it. */
export function trainingImages(labels, { seed, folds }) {
  const random = stream(seed, "folds");
  const images = range(labels.length);
  const heldBack = new Set();
  let dealt = 0; // the images are dealt round the folds, a class at a time
  for (const label of new Set(labels)) {
    const members = images.filter((image) => labels[image] === label);
    const places = members.map((_, i) => (dealt + i) % folds).sort((a, b) => a - b);
    dealt += members.length;
    random.shuffled(places).forEach((fold, i) => {
      if (fold === 0) heldBack.add(members[i]);
    });
  }
  return images.filter((image) => !heldBack.has(image));
}

export const order = (images, { seed }, epoch) => stream(seed, "order", epoch).shuffled(images);

export const dropoutKey = ({ seed }) => stream(seed, "dropout").upTo(2 ** 31 - 1);

export function firstWeights({ seed, gain }) {
  const random = stream(seed, "weights");
  const size = LAYERS.reduce((sum, { inputs, outputs }) => sum + (inputs + 1) * outputs, 0);
  const weights = new Float32Array(size);
  let start = 0;
  for (const { inputs, outputs, place } of LAYERS) {
    const draw = () => random.uniform(-1 / Math.sqrt(inputs), 1 / Math.sqrt(inputs));
    for (let o = 0; o < outputs; o++) {
      for (let i = 0; i < inputs; i++) weights[start + place(o, i)] = draw() * gain * Math.sqrt(3);
    }
    start += inputs * outputs;
    for (let o = 0; o < outputs; o++) weights[start + o] = draw(); // the biases
    start += outputs;
  }
  return weights;
}
