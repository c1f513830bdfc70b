// One cell: its code, which becomes an editor when touched, its buttons and its output.
import { button, make, storage } from "./dom.js";
import { Output } from "./output.js";

const STAGES = { starting: "Starting Python…", running: "Running…" };

/**
 * Adds the buttons to `host`, which holds the code and the output as the book shows them.
 * index.js makes `page`.
 */
export function Cell(host, { key, source: original, check, name }, page) {
  const saved = storage();
  const slot = `dblearn ${key}`;
  let source = saved[slot] ?? original;
  let editor = null;
  let job = null; // the AbortController of the run under way
  let follows = new Set(); // the figures whose settings the last run read
  let behind = false; // whether one of them has moved since that run began
  let lastMoved = null;

  const code = host.querySelector(".code-copy-outer-scaffold, .py-code");
  const output = Output([...host.querySelectorAll(".cell-output")]);
  const status = make("span", { className: "py-status", role: "status" });
  const progress = make("progress", { hidden: true, ariaLabel: "Loading Python" });
  const buttons = {
    run: button("Run", () => run("")),
    ...(check && { check: button("Check", () => run(check)) }),
    edit: button("Edit", () => edit()),
    reset: button("Reset", reset),
    stop: button("Stop", () => job?.abort()),
  };
  const bar = make("div", { className: "py-bar", role: "group", ariaLabel: name });
  bar.append(...Object.values(buttons), progress, status);
  code.after(bar);
  (host.querySelector(".cell") ?? host).append(output.node);
  code.onclick = ({ target }) => {
    if (getSelection().isCollapsed && !target.closest("button")) edit(clickedAt(code));
  };

  function showButtons() {
    const focused = document.activeElement;
    buttons.edit.hidden = Boolean(editor);
    buttons.reset.hidden = source === original;
    buttons.stop.hidden = !job;
    if (bar.contains(focused) && focused.hidden) buttons.run.focus();
  }

  async function openEditor() {
    const { Editor } = await page.tools();
    if (editor) return;
    const label = `${name}: Python. Shift and Enter runs it.`;
    editor = Editor({ source, label, onchange, onrun: () => run(check) });
    code.replaceWith(editor.node);
    showButtons();
  }

  /** With no place given, the cursor goes to the dots that ask for an answer, or to the start. */
  async function edit(place) {
    try {
      await openEditor();
    } catch (error) {
      status.textContent = `The editor could not load: ${error.message}`;
      return;
    }
    const dots = check ? source.indexOf("...") : -1;
    if (dots >= 0) editor.focus(dots, dots + 3);
    else editor.focus(place ?? 0);
  }

  function onchange(text) {
    source = text;
    stopFollowing();
    if (source === original) delete saved[slot];
    else saved[slot] = source;
    if (!job) status.textContent = "Edited, and not yet run.";
    showButtons();
  }

  async function reset() {
    await openEditor();
    editor.replace(original);
    job?.abort("reset");
    output.restore();
    status.textContent = "The book's code is back.";
  }

  async function run(withCheck) {
    if (job) return;
    job = new AbortController();
    host.dataset.state = "busy";
    let [began, failed] = [0, false];
    const following = follows.size > 0;
    // A cell that follows a figure runs many times a second, and does not announce each.
    const say = (text) => {
      if (!following) status.textContent = text;
    };
    function listen(kind, text) {
      progress.hidden = kind !== "loading";
      if (kind === "loading") {
        progress.value = text;
        status.textContent = `Loading Python (${page.megabytes} MB)…`;
      } else if (kind in STAGES) {
        began = performance.now();
        say(STAGES[kind]);
      } else if (kind === "follows") follows.add(text);
      else if (kind === "blames") output.offer("Go to that cell", () => page.reveal(text));
      else output.show(kind, text);
      failed ||= kind === "error";
    }
    function request() {
      behind = false;
      return page.request(key, withCheck);
    }
    say("Waiting…");
    showButtons();
    output.begin();
    try {
      await page.tools();
      await page.run(request, listen, job.signal);
      const seconds = ((performance.now() - began) / 1000).toFixed(1);
      const done = follows.size ? "Following the figure." : `Ran in ${seconds} s.`;
      const verdict = failed ? "Failed." : done;
      if (status.textContent !== verdict) status.textContent = verdict;
    } catch (error) {
      stopFollowing();
      if (!job.signal.aborted) output.show("error", `Python stopped working: ${error.message}`);
      if (error !== "reset") status.textContent = job.signal.aborted ? "Stopped." : "Failed.";
    }
    output.end();
    if (job.signal.reason === "reset") output.restore();
    job = null;
    progress.hidden = true;
    host.dataset.state = "idle";
    showButtons();
    if (lastMoved) output.echoIn(lastMoved);
    if (behind && follows.size) run("");
  }

  function stopFollowing() {
    follows = new Set();
    lastMoved = null;
    output.stopEcho();
  }

  function moved(name, figure) {
    if (!follows.has(name)) return;
    [behind, lastMoved] = [true, figure];
    run("");
  }

  showButtons();
  if (source !== original) {
    output.node.replaceChildren(); // it belongs to the book's code
    status.textContent = "Your edit, not yet run.";
    openEditor();
  }
  return { source: () => source, edit, run, moved };
}

/** How many characters into the code the reader clicked. */
function clickedAt(code) {
  const { anchorNode, anchorOffset } = getSelection();
  const text = code.querySelector("code");
  if (!text?.contains(anchorNode)) return undefined;
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(anchorNode, anchorOffset);
  return before.toString().length;
}
