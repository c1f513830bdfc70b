// Which images to train on: the sample or all of MNIST, from the site or from the reader's files.
import { make, uniqueId } from "../../../../dblearn/widgets/js/kit/dom.js";
import { Collection, fromSite } from "./images.js";

/** Returns { node, images() }. `say` is given whatever the reader should be told. */
export function Source(site, say) {
  const loaded = {};
  const group = uniqueId();
  const radio = (value) => make("input", { type: "radio", name: group, value });
  const [sample, whole] = [radio("mnist-mini"), radio("mnist")];
  const full = site.images.mnist;
  (full ? whole : sample).checked = true;
  whole.disabled = !full;
  const size = full ? `, ${full.megabytes}\u00a0MB` : "";
  const choices = make(
    "fieldset",
    { className: "db-row", ariaLabel: "Images to train on" },
    make("label", {}, sample, "The sample (seconds)"),
    make("label", {}, whole, `All of MNIST (minutes${size})`),
  );

  const collection = new Collection(site.hashes);
  const picker = make("input", { type: "file", multiple: true });
  picker.onchange = async () => {
    say("Reading the files.");
    const faults = [];
    for (const file of [...picker.files]) {
      await collection.add(file).catch((error) => faults.push(error.message));
    }
    picker.value = "";
    const missing = collection.missing();
    if (missing.length) return say(`${faults.join(" ")} Still needed: ${missing.join(", ")}.`);
    loaded.mnist = collection.images();
    Object.assign(whole, { disabled: false, checked: true });
    offer.remove();
    say("All of MNIST is ready. It stays on your device.");
  };
  const words =
    "This copy of the book has only the sample. If you have MNIST's four files, packed or not, choose them: ";
  const offer = make("label", { className: "db-files" }, words, picker);

  async function images() {
    const name = whole.checked ? whole.value : sample.value;
    if (!loaded[name]) {
      say("Loading the images.");
      loaded[name] = await fromSite(name, new URL(site.images[name].file, site.home));
    }
    return loaded[name];
  }
  return { node: make("div", {}, choices, ...(full ? [] : [offer])), images };
}
