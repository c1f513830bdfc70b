// A slider that comes to rest on special values, which ticks mark, and that can play itself.
import { button, caption, make, uniqueId } from "./dom.js";
import { clamp, unlike } from "./numbers.js";
import { coincide, reach, settle, stride, track } from "./snap.js";
import { Typed } from "./typed.js";

const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

/** The value as it is printed beside its slider. */
export const readout = ({ whole, low, high, unit }, value, stops) =>
  (whole ? value : unlike(value, [low, high, ...stops], 4)) + unit;

export function Slider(declared, set, signal) {
  const control = { ...declared }; // a scene's limits narrow it
  const input = make("input", { type: "range", id: uniqueId(), step: 1, autocomplete: "off" });
  // `home` is the last value that no key chose, so that Right and then Left comes back to it.
  let [value, stops, home, keyed, pointer] = [null, [], null, null, null];
  function take() {
    const pixels = pointer ? reach(pointer) : 0;
    const steps = Math.max(0.5, (pixels * (input.max - input.min)) / input.clientWidth);
    set(settle(control, +input.value, stops, steps));
  }
  const mayScroll = watchFinger(input, take, () => (input.value = track(control).place(value)));
  input.onpointerdown = (event) => {
    pointer = event.pointerType;
  };
  input.onchange = () => {
    pointer = null;
  };
  input.oninput = () => mayScroll() || take();
  input.onkeydown = (event) => {
    pointer = null;
    const page = Math.ceil((input.max - input.min) / 10);
    const steps = { ...ARROWS, PageUp: page, PageDown: -page }[event.key];
    if (!steps || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keyed = stride(control, value, steps, [...stops, home]);
    set(keyed);
  };

  const ticks = make("div", { className: "db-ticks" });
  const typed = Typed(declared, set);
  const marks = control.marks.map(([label, mark]) => button(label, () => set(mark)));
  const play = control.play ? player(control, set, signal) : null;
  const node = make(
    "div",
    { className: "db-slider" },
    caption(control, input.id),
    make("div", { className: "db-track" }, ticks, input),
    typed.node,
    make("div", { className: "db-marks" }, ...(play ? [play.node] : []), ...marks),
  );

  function show(now, special, limits) {
    [control.low, control.high] = limits ?? [declared.low, declared.high];
    const { place, from, to } = track(control);
    Object.assign(input, { min: Math.min(from, to - 1), max: to, disabled: from === to });
    if (now !== value && now !== keyed) home = now;
    [value, stops] = [now, special.filter(Number.isFinite)];
    input.value = place(value);
    typed.show(readout(control, value, stops), limits);
    input.ariaValueText = +value.toPrecision(6) + control.unit;
    marks.forEach((mark, i) => {
      mark.ariaPressed = coincide(value, control.marks[i][1]);
    });
    const tick = (stop) =>
      make("span", {
        className: coincide(stop, value) ? "db-on" : "",
        style: `left: ${100 * clamp((place(stop) - from) / (to - from), 0, 1)}%`,
      });
    const onTrack = (stop) => control.low <= stop && stop <= control.high;
    ticks.replaceChildren(...stops.filter(onTrack).map(tick));
    play?.show(value, input.disabled);
  }
  return { node, show };
}

/**
 * A finger that lands on a track may only mean to scroll the page. Calls `take` once it slides
 * sideways or taps, and `undo` if it scrolled. Returns a function that says if it is too soon to tell.
 */
function watchFinger(input, take, undo) {
  let landed = null;
  function decide() {
    landed = null;
    take();
  }
  input.addEventListener("pointerdown", (event) => {
    landed = event.pointerType === "touch" ? event : null;
  });
  const across = (event) => Math.abs(event.clientX - landed.clientX);
  const down = (event) => Math.abs(event.clientY - landed.clientY);
  input.addEventListener("pointermove", (event) => {
    if (landed && across(event) > Math.max(4, down(event))) decide();
  });
  input.addEventListener("pointerup", (event) => {
    if (landed && down(event) < 10) decide();
  });
  input.addEventListener("pointercancel", undo);
  function lifted() {
    if (landed) undo();
    landed = null;
  }
  // Firefox reports one more value just after the touch has ended.
  input.addEventListener("touchend", () => setTimeout(lifted));
  input.addEventListener("touchcancel", lifted);
  return () => landed !== null;
}

/** Play, Pause or Replay. Playing yields to anything else that moves the slider. */
function player(control, set, signal) {
  let [frame, value, last] = [null, null, null];
  function label() {
    toggle.textContent =
      frame !== null ? "Pause" : last >= control.high && value === last ? "Replay" : "Play";
  }
  function stop() {
    cancelAnimationFrame(frame);
    frame = null;
    label();
  }
  function start() {
    const { place, from, to } = track(control);
    const first = value < control.high ? place(value) : from;
    const began = performance.now();
    const advance = () => {
      const share = (performance.now() - began) / 1000 / control.play;
      last = settle(control, Math.round(first + (to - from) * share), []);
      frame = requestAnimationFrame(advance);
      if (last !== value) set(last);
      if (last >= control.high || signal.aborted) stop();
    };
    advance();
    label();
  }
  const toggle = button("Play", () => (frame !== null ? stop() : start()), "db-play");
  function show(now, locked) {
    [value, toggle.disabled] = [now, locked];
    if (value === last) label();
    else stop();
  }
  return { node: toggle, show };
}
