// Helpers for creating and finding elements. Strings always become text nodes and are never parsed as HTML, so a
// bot's output cannot inject markup.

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
 * Return the element whose `data-part` attribute is `name`. Throw if it is missing or is not of the given class.
 * @template {HTMLElement} Kind
 * @param {string} name
 * @param {new () => Kind} kind
 */
export function part(name, kind) {
  const element = document.querySelector(`[data-part="${name}"]`);
  if (!(element instanceof kind)) throw new Error(`the page has no ${name}`);
  return element;
}

/**
 * Return an SVG element that draws one symbol from the page's deck.
 * @param {string} symbol The symbol's id.
 */
export function picture(symbol) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const use = document.createElementNS("http://www.w3.org/2000/svg", "use");
  use.setAttribute("href", `#${symbol}`);
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}
