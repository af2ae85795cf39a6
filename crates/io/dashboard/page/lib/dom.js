// Building and changing elements. Strings only ever become text nodes, so text from outside stays text.

function fill(element, classes, parts) {
  element.classList.add(...classes);
  if (classes.length === 0) element.removeAttribute("class");
  for (const part of parts.flat(Infinity)) {
    if (part?.constructor === Object) {
      for (const [name, value] of Object.entries(part)) {
        if (typeof value === "function") element.addEventListener(name, value);
        else setAttribute(element, name, value);
      }
    } else if (part || part === 0) {
      element.append(part);
    }
  }
  return element;
}

/** `html("button.wide", { title: "…", click: handler }, "text", children)`. Falsy children are left out. */
export function html(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

// The setters below leave an unchanged element alone, which spares the browser its layout.

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** `null` or `undefined` removes the attribute. */
export function setAttribute(element, name, value) {
  if (value == null) element.removeAttribute(name);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

/**
 * Gives a function that refills `element` with `render(data)` whenever the data differs from the last.
 * The keyboard's focus stays at its place.
 */
export function refiller(element, render) {
  let shown;
  return (data) => {
    const key = JSON.stringify(data);
    if (key === shown) return;
    shown = key;
    const controls = () => [...element.querySelectorAll("button, input, select, summary")];
    const focused = controls().indexOf(document.activeElement);
    element.replaceChildren(...[render(data)].flat().filter(Boolean));
    if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus();
  };
}
