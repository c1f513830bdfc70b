// Elements, scripts and storage.
export function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const button = (label, onclick) =>
  make("button", { type: "button", className: `py-${label.toLowerCase()}`, onclick }, label);

const scripts = new Map();

/** Loads each script once. One that failed is tried again when next asked for. */
export function loadScript(src) {
  const load = (onload, reject) => {
    const onerror = () => {
      scripts.delete(src);
      reject(new Error(`${src} did not arrive`));
    };
    document.head.append(make("script", { src, onload, onerror }));
  };
  if (!scripts.has(src)) scripts.set(src, new Promise(load));
  return scripts.get(src);
}

/** Where a browser forbids storage, edits last as long as the page does. */
export function storage() {
  try {
    return localStorage;
  } catch {
    return {};
  }
}
