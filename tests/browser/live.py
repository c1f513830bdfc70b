"""One figure, worked as a reader works it: with a real mouse, finger or keyboard."""

import json
import math

from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.select import Select

PAYLOAD = "arguments[0].closest('.dblearn-page').querySelector('.dblearn-payload').textContent"
# Scrolls something into the lower part of the window, clear of a picture that sticks to the top.
SHOW = """const box = arguments[0].getBoundingClientRect();
scrollBy({ top: box.bottom - 0.9 * innerHeight, behavior: "instant" });
await new Promise(requestAnimationFrame);
return arguments[0].getBoundingClientRect().toJSON();"""
# Where a handle would be drawn at other settings.
HANDLE_AT = f"""const [figure, name, settings] = arguments;
const {{ script, spec }} = JSON.parse({PAYLOAD});
const {{ draw }} = new Function("return " + script)();
const picture = figure.querySelector(".db-picture > svg");
const copy = picture.cloneNode();
const {{ width }} = picture.viewBox.baseVal;
const scene = draw(settings, {{ width, data: spec.data, memo: {{}} }});
copy.innerHTML = [scene.svg].flat(Infinity).filter(Boolean).join("");
const {{ cx, cy }} = copy.querySelector(`[data-drag="${{name}}"] circle`);
const point = new DOMPoint(cx.baseVal.value, cy.baseVal.value);
const {{ x, y }} = point.matrixTransform(picture.getScreenCTM());
return [x, y];"""
RECORD = """const [figure] = arguments;
figure.seen = [];
figure.watcher ??= new MutationObserver(() => figure.seen.push(figure.dataset.values));
figure.watcher.observe(figure, { attributeFilter: ["data-values"] });"""


class Live:
    """Controls go by their names in Python. `pointer` is "mouse" or "touch"."""

    def __init__(self, reader, element):
        self.reader, self.element, self.pointer = reader, element, "mouse"

    @property
    def settings(self):
        return self.reader.read(self.element, "settings")

    @property
    def values(self):
        return self.reader.read(self.element)

    @property
    def note(self):
        return self._text(".db-note")[0]

    @property
    def labels(self):
        """Every piece of text in the picture."""
        return self._text(".db-picture text:not([aria-hidden])")

    def readout(self, name):
        self.reader.read(self.element)
        return self.find(f"[data-control={name}] .db-value")[0].get_property("value")

    def enter(self, name, text):
        """Type over the number beside a slider."""
        [box] = self.find(f"[data-control={name}] .db-value")
        self._show(box)
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(text, Keys.ENTER)

    def find(self, selector):
        return self.element.find_elements("css selector", selector)

    def click(self, label):
        """Press the button, or pick the radio button or checkbox, that reads `label`."""
        [target] = [node for node in self.find("button, label, a") if node.text == label]
        self.tap(target)

    def tap(self, target):
        """Click an element, such as a cell of the picture."""
        self._stroke(_middle(self._show(target)))

    def choose(self, name, label):
        """Pick from a menu."""
        Select(self.find(f"[data-control={name}] select")[0]).select_by_visible_text(label)

    def press(self, name, *keys):
        """Type `selenium.webdriver.Keys` into a control."""
        self.find(f"[data-control={name}] :is(input, select)")[0].send_keys(*keys)

    def slide(self, name, value, miss=0):
        """Pull a slider's thumb to where `value` is, or `miss` pixels to the right of that.

        Returns the figure's `values` at each place on the way.
        """
        spec = json.loads(self.reader.run(f"return {PAYLOAD}", self.element))["spec"]
        [control] = [control for control in spec["controls"] if control["name"] == name]
        [slider] = self.find(f"[data-control={name}] [type=range]")
        low, high, now = (float(slider.get_property(key)) for key in ("min", "max", "value"))
        box = self._show(self.find(f"[data-control={name}] .db-ticks")[0])
        goal = (math.log10(value) if control["log"] else value) / control["step"]
        start, end = (box["x"] + box["width"] * (n - low) / (high - low) for n in (now, goal))
        return self._stroke((start, _middle(box)[1]), (end + miss, _middle(box)[1]))

    def swipe(self, name, share, by):
        """Land on a slider's track, this `share` of the way along, and move `by` so many pixels."""
        box = self._show(self.find(f"[data-control={name}] .db-ticks")[0])
        x, y = box["x"] + share * box["width"], _middle(box)[1]
        self._stroke((x, y), (x + by[0], y + by[1]))

    def drag(self, handle="", by=(0, 0), steps=4, **settings):
        """Drag a handle to where these settings would put it, and `by` so many pixels more.

        Returns the figure's `values` at each of `steps` places on the way.
        """
        wanted = self.settings | settings
        [grip] = self.find(f'[data-drag="{handle}"]')
        self.reader.run("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", grip)
        start, (x, y) = (
            self.reader.run(HANDLE_AT, self.element, handle, at)
            for at in (json.loads(self.element.get_attribute("data-settings")), wanted)
        )
        return self._stroke(start, (x + by[0], y + by[1]), steps)

    def _text(self, selector):
        self.reader.read(self.element)
        script = "return [...arguments[0].querySelectorAll(arguments[1])].map((n) => n.textContent)"
        texts = self.reader.run(script, self.element, selector)
        return [text.replace("\u200b", "").replace("\xa0", " ") for text in texts]

    def _show(self, element):
        return self.reader.run(SHOW, element)

    def _stroke(self, start, end=None, steps=4):
        self.reader.run(RECORD, self.element)
        hand = PointerInput(self.pointer, self.pointer)
        actions = ActionBuilder(self.reader.driver, hand, duration=0)
        move = actions.pointer_action
        move.move_to_location(*map(round, start)).pointer_down()
        for i in range(1, steps + 1) if end else ():
            place = (round(a + (b - a) * i / steps) for a, b in zip(start, end, strict=True))
            move.move_to_location(*place).pause(0.02)
        if end and self.pointer == "touch":  # lifted while it moves, a finger would start a fling,
            move.pause(0.15)  # and Chromium would spend the next tap on stopping that
        move.pointer_up()
        actions.perform()
        seen = "await new Promise(requestAnimationFrame); return arguments[0].seen"
        return [json.loads(values) for values in self.reader.run(seen, self.element)]


def _middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
