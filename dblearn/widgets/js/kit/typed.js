// The number beside a slider, which a reader can type over.
import { make } from "./dom.js";
import { sig } from "./numbers.js";

/** A box has no raised digits, so 2×10^{−5} stands there as 2e-5. */
const flat = (text) =>
  text.replace(/(×?)10\^\{(.*)\}/, (_, times, power) => `${times ? "" : 1}e${minus(power)}`);
const minus = (text) => text.replaceAll("−", "-");

export function Typed(control, set) {
  const node = make("input", {
    type: "text",
    className: "db-value",
    ariaLabel: `${control.label.replace(/[_^]\{|\}/g, "")}: its value`,
    inputMode: control.allow[0] < 0 ? "text" : "decimal", // a phone's keypad has no minus sign
    autocomplete: "off",
    spellcheck: false,
  });
  let [shown, low, high] = ["", ...control.allow];

  node.onfocus = () => node.select();
  node.oninput = () => node.setCustomValidity("");
  node.onchange = () => {
    const text = minus(node.value).replace(control.unit, "").replace(",", ".").trim();
    const value = text ? Number(text) : Number.NaN;
    if (low <= value && value <= high && (!control.whole || Number.isInteger(value))) {
      node.value = shown; // in case the value is the one that it had
      set(value);
      return;
    }
    const ends = [low, high].map((end) => flat(sig(end, 15))).join(" to ");
    node.setCustomValidity(`Type a ${control.whole ? "whole " : ""}number from ${ends}.`);
    node.reportValidity();
  };
  // What was refused does not stay beside a picture of something else.
  node.onblur = () => {
    node.value = shown;
    node.setCustomValidity("");
  };

  function show(readout, limits) {
    [low, high] = limits ?? control.allow;
    node.disabled = low === high;
    if (flat(readout) === shown) return; // or a redraw would wipe what is being typed
    shown = flat(readout);
    node.value = shown;
    node.setCustomValidity("");
  }
  return { node, show };
}
