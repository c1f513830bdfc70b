// The place under a cell. It holds the book's own output until the reader runs the cell.
import { button, make } from "./dom.js";

export function Output(built) {
  const node = make("div", { className: "py-output", ariaLive: "polite" }, ...built);
  const echo = make("div", { className: "py-echo", ariaHidden: true, inert: true });
  let fresh = false;

  /** The old output stays until there is something to replace it, so the page does not jump. */
  function clearOnce() {
    if (fresh) node.replaceChildren();
    fresh = false;
  }
  function add(kind, ...children) {
    clearOnce();
    node.append(make("div", { className: `cell-output py-${kind}` }, ...children));
    return node.lastChild;
  }
  const text = (kind, content) => add(kind, make("pre", {}, make("code", {}, content)));

  return {
    node,
    begin() {
      fresh = true;
      node.ariaBusy = true;
      node.style.minHeight = `${node.offsetHeight}px`;
    },
    show(kind, content) {
      const printing = !fresh && node.querySelector(".py-printed:last-child code");
      if (kind === "markdown") add(kind).innerHTML = window.dblearnTools.typeset(content);
      else if (kind === "printed" && printing) printing.append(content);
      else text(kind, content);
    },
    offer(label, action) {
      const offer = button("Offer", action);
      offer.textContent = label;
      node.lastChild.append(offer);
    },
    end() {
      clearOnce();
      node.ariaBusy = false;
      node.style.minHeight = "";
    },
    restore: () => node.replaceChildren(...built),
    /** Repeats the output in a figure, where a reader who is moving it can see it. */
    echoIn(figure) {
      echo.replaceChildren(...node.cloneNode(true).children);
      figure.querySelector(".db-note").after(echo);
    },
    stopEcho: () => echo.remove(),
  };
}
