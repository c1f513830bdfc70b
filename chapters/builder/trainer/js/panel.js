// Adds training to the figure `Training`, which draws whatever runs it is told of.
import { name, same } from "../../../../dblearn/widgets/js/experiment/cells.js";
import { COLOURS } from "../../../../dblearn/widgets/js/experiment/training.js";
import { button, make } from "../../../../dblearn/widgets/js/kit/dom.js";
import { fromBase64 } from "./images.js";
import { Pad } from "./pad.js";
import style from "./panel.css";
import { Run } from "./run.js";
import { Source } from "./source.js";

const field = () => make("input", { type: "text", inputMode: "decimal", autocomplete: "off" });

function typed(input, allowed, complaint) {
  const text = input.value.trim().replace(",", ".");
  const number = text ? Number(text) : Number.NaN;
  if (!allowed(number)) throw new Error(complaint);
  return number;
}

/** `site` is what the build knows: the protocol, the kernels, the worker, and where images are. */
export function start(site) {
  const figure = document.querySelector('[data-figure="Training"]');
  const message = make("p", { className: "db-message", role: "status" });
  const panel = make("div", { className: "db-trainer" });
  figure.querySelector(".db-stage").append(panel);
  document.head.append(make("style", {}, style));
  const say = (text) => message.replaceChildren(text);

  site.kernel = site.kernels.map(fromBase64).find((bytes) => self.WebAssembly?.validate(bytes));
  if (!site.kernel) {
    panel.append("To train here, a browser needs WebAssembly with SIMD, and this one lacks it.");
    return;
  }
  site.home = document.currentScript.src;
  site.worker = URL.createObjectURL(new Blob([site.worker], { type: "text/javascript" }));

  const [lr, momentum] = [field(), field()];
  const [source, pad] = [Source(site, say), Pad(site.kernel)];
  const list = make("ul", { className: "db-runs" });
  let [runs, images, selected, loading] = [[], null, null, false];
  const tell = (detail) => figure.dispatchEvent(new CustomEvent("news", { detail }));

  function listRuns() {
    runs.forEach((run, i) => {
      run.node.style.setProperty("--db-run", COLOURS[i]);
    });
    list.replaceChildren(...runs.map((run) => run.node));
    update();
  }
  function update() {
    tell({ memo: { runs: runs.map((run) => run.state) } });
    pad.show(runs, images);
  }
  function select(cell) {
    const index = site.cells.findIndex((other) => same(cell, other));
    if (index >= 0) tell({ settings: { cell: index } });
  }
  function followSelection() {
    const { cell } = JSON.parse(figure.dataset.settings);
    if (cell === selected) return;
    selected = cell;
    lr.value = site.cells[cell].lr;
    momentum.value = site.cells[cell].momentum;
  }
  const typedCell = () => ({
    lr: typed(lr, (x) => x > 0 && x <= 100, "The rate must be a number above 0, and at most 100."),
    momentum: typed(momentum, (x) => x >= 0 && x < 1, "The momentum must be from 0 to below 1."),
  });

  /** Starts the cells that `wanted` gives, in place of the oldest finished runs if need be. */
  async function train(wanted) {
    if (loading) return;
    loading = true;
    try {
      const asked = wanted();
      images = await source.images();
      select(asked[0]);
      const cells = asked.filter((cell) => !runs.some((run) => run.covers(cell, images)));
      if (runs.filter((run) => run.state.running).length + cells.length > COLOURS.length) {
        throw new Error(`At most ${COLOURS.length} can train at once. Stop one, or wait.`);
      }
      say(cells.length ? "" : "You have that one already. It would give the same curve again.");
      for (const cell of cells) runs.push(new Run(site, images, cell, update));
      while (runs.length > COLOURS.length) {
        const oldest = runs.find((run) => !run.state.running);
        runs = runs.filter((run) => run !== oldest);
      }
      listRuns();
    } catch (error) {
      say(error.message);
    }
    loading = false;
  }
  function race() {
    const cell = typedCell();
    return [cell, same(cell, site.pair) ? site.rival : site.pair];
  }
  const starters = [
    button("Train", () => train(() => [typedCell()])),
    button("Race", () => train(race)),
    button("Go over the cliff", () => train(() => [site.cliff])),
  ];
  starters[1].title = `This cell against the pair, or the pair against ${name(site.rival)}`;
  for (const input of [lr, momentum]) {
    input.onkeydown = (event) => {
      if (event.key === "Enter") starters[0].click();
    };
  }

  const fields = [
    make("label", {}, "Learning rate ", lr),
    make("label", {}, "Momentum ", momentum),
  ];
  panel.append(
    make("div", { className: "db-row" }, ...fields),
    source.node,
    make("div", { className: "db-row db-starters" }, ...starters),
    message,
    list,
  );
  figure.querySelector(".db-note").after(pad.node);
  followSelection();
  new MutationObserver(followSelection).observe(figure, { attributeFilter: ["data-settings"] });
  figure.addEventListener("click", ({ target }) => {
    if (target.closest("[data-set], .db-reset")) selected = null; // the same cell, after typing
    if (selected === null) requestAnimationFrame(followSelection);
  });
}
