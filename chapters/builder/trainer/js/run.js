// One training as the page sees it: a worker, its scores so far, and a line with its progress.
import { name, same } from "../../../../dblearn/widgets/js/experiment/cells.js";
import { button, html, make } from "../../../../dblearn/widgets/js/kit/dom.js";

function duration(seconds) {
  return seconds < 90 ? `${Math.ceil(seconds)}\u00a0s` : `${Math.round(seconds / 60)}\u00a0min`;
}

export class Run {
  /** `changed` is called after each epoch, and when the run ends. */
  constructor(site, images, cell, changed) {
    this.state = { ...cell, data: images.name, tests: images.labels.length - images.train };
    this.state.wrong = [];
    this.state.running = true;
    this.weights = null;
    this.epochs = site.protocol.epochs;
    this.changed = changed;

    const title = html(name(cell));
    this.bar = make("progress", { value: 0, ariaLabel: `Training ${name(cell)}` });
    this.status = make("span", {}, "starting");
    this.stopper = button("Stop", () => this.end(`stopped after ${this.epochsDone()}`));
    const heading = make("b", { innerHTML: title });
    this.node = make("li", {}, heading, this.bar, this.status, this.stopper);

    this.began = performance.now();
    this.worker = new Worker(site.worker);
    this.worker.onmessage = ({ data }) => this.hear(data);
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.end(`failed: ${event.message ?? "the browser would not run it"}`);
    };
    this.worker.postMessage({ kernel: site.kernel, images, protocol: site.protocol, cell });
  }

  /** Whether this is that training, done or still going. */
  covers(cell, images) {
    const { data, running, seconds } = this.state;
    return same(this.state, cell) && data === images.name && (running || seconds !== undefined);
  }

  epochsDone() {
    return `${this.state.wrong.length} of ${this.epochs} epochs`;
  }

  hear({ share, wrong, weights, trainedOn }) {
    if (!this.state.running) return;
    const seconds = (performance.now() - this.began) / 1000;
    const scored = wrong !== undefined;
    if (scored) {
      this.state.wrong.push(wrong);
      this.state.images = trainedOn;
      this.weights = weights;
    }
    this.bar.value = share;
    if (share === 1) {
      this.state.seconds = seconds;
      this.end(`done in ${duration(seconds)}`);
      return;
    }
    if (share > 0) {
      const left = (seconds * (1 - share)) / share;
      this.status.textContent = `${this.epochsDone()}, about ${duration(left)} left`;
    }
    if (scored) this.changed();
  }

  end(status) {
    this.worker.terminate();
    this.state.running = false;
    this.status.textContent = status;
    this.stopper.disabled = true;
    this.changed();
  }
}
