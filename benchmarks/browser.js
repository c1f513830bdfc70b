// What browser.py calls in the page.
import { dropoutKey, firstWeights } from "../chapters/builder/trainer/js/draws.js";
import { fromBase64 } from "../chapters/builder/trainer/js/images.js";
import { Network } from "../chapters/builder/trainer/js/network.js";

const kernels = {};
const networks = {};
let task;
let peerStep;

const bytesOf = async (file) => new Uint8Array(await (await fetch(file)).arrayBuffer());

export async function load(count, protocol, cell, worker) {
  const images = { pixels: await bytesOf("pixels"), labels: await bytesOf("labels"), train: count };
  task = { images, protocol, cell, worker };
}

export async function addKernel(variant, text) {
  const { images, protocol, cell } = task;
  kernels[variant] = fromBase64(text);
  const network = new Network((await WebAssembly.instantiate(kernels[variant])).instance, images);
  network.weights.set(firstWeights(protocol));
  network.prepare({ ...protocol, ...cell, key: dropoutKey(protocol) });
  networks[variant] = network;
}

export const train = (variant, images) => networks[variant].train(images);

/** As the book's page does it, in a worker. Gives how many test images it gets wrong. */
export function wholeTraining(variant) {
  const { images, protocol, cell } = task;
  const worker = new Worker(URL.createObjectURL(new Blob([task.worker])));
  worker.postMessage({ kernel: kernels[variant], images, protocol, cell });
  return new Promise((resolve, reject) => {
    worker.onerror = reject;
    worker.onmessage = ({ data }) => data.share === 1 && resolve(data.wrong);
  });
}

export async function addJaxJs() {
  const peer = await import(new URL("jax_js_peer.js", location.href));
  peerStep = await peer.stepper(task);
}

export const stepJaxJs = () => peerStep();
