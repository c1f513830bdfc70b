// The paper's step in jax-js, compiled by its `jit` for WebAssembly. It is spared the dropout.
import {
  init,
  jit,
  lax,
  nn,
  numpy as np,
  tree,
  valueAndGrad,
} from "./node_modules/@jax-js/jax/dist/index.js";

// Each layer's inputs, the shape of its weights, and the shape of its biases.
const LAYERS = [
  [9, [16, 1, 3, 3], [16, 1, 1]],
  [144, [32, 16, 3, 3], [32, 1, 1]],
  [1568, [1568, 128], [128]],
  [128, [128, 10], [10]],
];

function uniform(shape, inputs) {
  const length = shape.reduce((a, b) => a * b);
  const values = Float32Array.from({ length }, () => (2 * Math.random() - 1) / Math.sqrt(inputs));
  return np.array(values).reshape(shape);
}

function loss(weights, images, targets) {
  const batch = images.shape[0];
  let x = images;
  for (const i of [0, 2]) {
    x = nn.relu(lax.conv(x, weights[i], [1, 1], "SAME").add(weights[i + 1]));
    x = lax.reduceWindow(x, np.max, [2, 2], [2, 2]);
  }
  x = nn.relu(np.dot(x.reshape([batch, 1568]), weights[4]).add(weights[5]));
  const logits = np.dot(x, weights[6]).add(weights[7]);
  return nn.logSoftmax(logits).mul(targets).sum().div(-batch);
}

/** A function that takes a step, always on one batch, and gives the loss. */
export async function stepper({ images, protocol: { batch }, cell }) {
  await init("wasm");
  const scaled = Float32Array.from(images.pixels.subarray(0, 784 * batch), (p) => p / 127.5 - 1);
  const x = np.array(scaled).reshape([batch, 1, 28, 28]);
  const y = nn.oneHot(np.array(Int32Array.from(images.labels.subarray(0, batch))), 10);
  let weights = LAYERS.flatMap(([inputs, ...shapes]) => shapes.map((one) => uniform(one, inputs)));
  let velocities = weights.map(({ shape }) => np.zeros(shape));
  const step = jit((weights, velocities, x, y) => {
    const [value, gradients] = valueAndGrad(loss)(tree.ref(weights), x, y);
    const moved = velocities.map((v, i) => v.mul(cell.momentum).add(gradients[i]));
    return [value, weights.map((w, i) => w.sub(moved[i].ref.mul(cell.lr))), moved];
  });
  return async () => {
    let value;
    [value, weights, velocities] = step(weights, velocities, x.ref, y.ref);
    await Promise.all(weights.map((w) => w.ref.data()));
    return value.item();
  };
}
