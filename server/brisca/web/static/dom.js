// Elements are built from text nodes, never from markup, so that a bot's words stay words.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string)} children
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children);
  return element;
}

/**
 * The element that a template has marked with `data-part`.
 * @template {HTMLElement} Kind
 * @param {string} name
 * @param {new () => Kind} kind
 */
export function part(name, kind) {
  const element = document.querySelector(`[data-part="${name}"]`);
  if (!(element instanceof kind)) throw new Error(`the page has no ${name}`);
  return element;
}

/** @param {string} symbol The id of a symbol in the page's deck. */
export function picture(symbol) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const use = document.createElementNS("http://www.w3.org/2000/svg", "use");
  use.setAttribute("href", `#${symbol}`);
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}
