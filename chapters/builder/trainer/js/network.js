// The paper's network in the memory of one instance of the kernel. Its functions are epoch.c's.
const PAGE = 65536; // bytes, by which WebAssembly's memory grows
const CLASSES = 10;
export const PIXELS = 28 * 28;

export class Network {
  /** `images` is { pixels, labels }, as bytes. Other methods name an image by its place there. */
  constructor(instance, images) {
    const kernel = instance.exports;
    const constant = (name) => new Uint32Array(kernel.memory.buffer, kernel[name].value, 1)[0];
    const count = images.labels.length;
    const weightBytes = constant("weight_bytes");
    const sizes = {
      weights: 3 * weightBytes, // with the optimiser's state
      work: constant("work_bytes"),
      pixels: PIXELS * count,
      labels: 8 * count,
      chosen: 8 * count,
      picked: 8 * count,
      settings: 8 * 11,
      logits: 4 * CLASSES,
    };
    this.kernel = kernel;
    this.at = {};
    for (const [name, bytes] of Object.entries(sizes)) {
      this.at[name] = PAGE * kernel.memory.grow(Math.ceil(bytes / PAGE));
    }
    this.weights = this.view(Float32Array, "weights", weightBytes / 4);
    this.view(Uint8Array, "pixels").set(images.pixels);
    this.view(BigInt64Array, "labels").set(Array.from(images.labels, BigInt));
  }

  view(Kind, name, length) {
    return new Kind(this.kernel.memory.buffer, this.at[name], length);
  }

  /** Fills in step.h's Settings, for SGD with momentum. What is left at zero is Adam's. */
  prepare({ lr, momentum, dropout, batch, key, threshold }) {
    this.view(Float64Array, "settings").set([lr, momentum, 0, 0, 0, dropout]);
    this.view(BigInt64Array, "settings").set([0, batch, key, threshold, 0].map(BigInt), 6);
  }

  /** The arguments with which `train` and `predict` both begin. */
  given(images) {
    const { weights, work, pixels, chosen } = this.at;
    this.view(BigInt64Array, "chosen").set(images.map(BigInt));
    return [weights, work, pixels, chosen, BigInt(images.length)];
  }

  train(images) {
    this.kernel.train(...this.given(images), this.at.labels, this.at.settings);
  }

  predict(images) {
    this.kernel.predict(...this.given(images), this.at.picked);
    return Array.from(this.view(BigInt64Array, "picked", images.length), Number);
  }

  /** How likely each digit is, for pixels that take the place of the first image. */
  probabilities(image) {
    const { weights, work, pixels, logits } = this.at;
    this.view(Uint8Array, "pixels").set(image);
    this.kernel.logits_of(weights, work, pixels, logits);
    const ratings = [...this.view(Float32Array, "logits", CLASSES)];
    const odds = ratings.map((rating) => Math.exp(rating - Math.max(...ratings)));
    const total = odds.reduce((a, b) => a + b);
    return odds.map((odd) => odd / total);
  }
}
