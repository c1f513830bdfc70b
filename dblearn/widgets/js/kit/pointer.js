// Clicks and drags in a picture.
import { make } from "./dom.js";
import { reach } from "./snap.js";

const TAP = 24; // pixels by which a tap may miss its mark

/** `dragTo(handle, [x, y], radius)` gives the settings for a place in the picture's own pixels. */
export function watchPointer(picture, apply, dragTo) {
  const onHandle = (event) => event.target.closest("[data-drag]");
  const place = ({ clientX, clientY }) => {
    const box = picture.firstChild.getBoundingClientRect(); // a slide scales its content
    const scale = picture.firstChild.viewBox.baseVal.width / box.width;
    return [(clientX - box.left) * scale, (clientY - box.top) * scale];
  };
  picture.addEventListener("touchstart", (event) => onHandle(event) && event.preventDefault(), {
    passive: false,
  });
  let held = null;
  picture.onpointerdown = (event) => {
    held = onHandle(event)?.dataset.drag;
    if (held !== undefined) picture.setPointerCapture(event.pointerId);
  };
  picture.onpointermove = (event) => {
    if (!picture.hasPointerCapture(event.pointerId)) return;
    apply(dragTo(held, place(event), reach(event.pointerType)));
  };
  picture.onclick = (event) => {
    const target = event.target.closest("[data-set]");
    if (target) apply(JSON.parse(target.dataset.set));
    else showTip(picture, event);
  };
}

/** A finger cannot hover, so a tap shows the tip of the nearest mark that has one. */
function showTip(picture, { clientX: x, clientY: y }) {
  const away = (tip) => {
    const { left, right, top, bottom } = tip.parentNode.getBoundingClientRect();
    return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
  };
  const [tip] = [...picture.querySelectorAll("title")].sort((a, b) => away(a) - away(b));
  picture.querySelector(".db-tip")?.remove();
  if (!tip || away(tip) > TAP) return;
  const style = `top: ${y - picture.getBoundingClientRect().top}px`;
  picture.append(make("div", { className: "db-tip", style }, tip.textContent));
}
