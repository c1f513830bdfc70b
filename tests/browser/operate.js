// Works every control of one figure. Reports how many there were, and what went wrong.
// biome-ignore lint/complexity/noArguments: WebDriver runs this file as a function body
const [figure, done] = arguments;
const all = (selector) => [...figure.querySelectorAll(selector)];
const frame = () => new Promise(requestAnimationFrame);
const look = () =>
  all(".db-picture, .db-note")
    .map((node) => node.innerHTML)
    .join("");
const faults = [];

async function after(name, action) {
  action();
  await frame();
  for (let i = 0; i < 6 && figure.ariaBusy === "true"; i++) await frame(); // a race gets under way
  const drawn = look().replace(/base64,[^"]*/g, "");
  if (/NaN|undefined|Infinity|\bnull\b/.test(drawn)) faults.push(`${name} shows what is no number`);
  if (!figure.querySelector(".db-picture svg *")) faults.push(`${name} leaves a blank`);
  return drawn;
}
const reset = () => after("Reset", () => all(".db-reset")[0].click());
const set = (input, value) => () => {
  input.value = value;
  input.dispatchEvent(new Event(input.type === "range" ? "input" : "change"));
};

/** A control's name, and its moves, of which at least two must look different. */
function controls() {
  const sliders = all("input[type=range]:enabled").map((input) => [
    input.labels[0].textContent,
    [0, 0.5, 1].map((share) => set(input, +input.min + share * (input.max - input.min))),
  ]);
  const menus = all("select").map((menu) => [
    menu.labels[0].textContent,
    [...menu.options]
      .filter((_, i, { length }) => length < 9 || i % 7 === 0)
      .map(({ value }) => set(menu, value)),
  ]);
  const radios = all("[role=radiogroup]").map((group) => [
    group.previousSibling.textContent,
    [...group.querySelectorAll("input")].map((radio) => () => radio.click()),
  ]);
  const boxes = all("input[type=checkbox]").map((box) => [
    box.labels[0].textContent,
    [() => box.click(), () => box.click()],
  ]);
  return [...sliders, ...menus, ...radios, ...boxes].filter(([, moves]) => moves.length > 1);
}

async function operate() {
  figure.scrollIntoView({ block: "center", behavior: "instant" });
  const first = figure.dataset.settings;
  for (const [name, moves] of controls()) {
    const seen = new Set();
    for (const move of moves) seen.add(await after(name, move));
    if (seen.size < 2) faults.push(`${name} changes nothing`);
    await reset();
  }
  for (const mark of all(".db-marks button:not(.db-play)")) {
    await after(mark.textContent, () => mark.click());
    if (mark.ariaPressed !== "true") faults.push(`${mark.textContent} is not taken`);
    await reset();
  }
  for (const [i, { textContent }] of all(".db-actions button:not(.db-play)").entries()) {
    await after("a slider", controls()[0][1][1]);
    if (!all(".db-actions button:not(.db-play)")[i]) await reset(); // it had nothing left to do
    const before = figure.dataset.settings;
    await after(textContent, () => all(".db-actions button:not(.db-play)")[i].click());
    if (figure.dataset.settings === before) faults.push(`${textContent} changes nothing`);
    await reset();
  }
  if (figure.dataset.settings !== first) faults.push("Reset does not");
  return [controls().length, faults];
}
operate().then(done, (error) => done([0, [String(error)]]));
