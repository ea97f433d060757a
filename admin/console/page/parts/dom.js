// Builds the page from nodes. A string only ever becomes text, so nothing is parsed as HTML.

const SVG = 'http://www.w3.org/2000/svg';

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? '' : value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// An attribute whose value is a function listens for the event of that name.
export const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

// Leaves what is there if it looks the same, so that a refresh disturbs no selection or focus.
export function replace(parent, ...children) {
  const wanted = fill(parent.cloneNode(false), {}, children);
  if (wanted.isEqualNode(parent)) return;
  const hadFocus = parent.contains(document.activeElement);
  parent.replaceChildren(...wanted.childNodes);
  if (hadFocus) parent.querySelector('[aria-current], a, button, input')?.focus();
}

export const button = (label, click, attributes = {}) =>
  element('button', {type: 'button', click, ...attributes}, label);

export const badge = (text, tone = '') => element('span', {class: `badge ${tone}`}, text);

export const faint = (text) => element('span', {class: 'faint'}, text);

export const note = (tone, ...children) => element('p', {class: `note ${tone}`}, ...children);

export const stack = (...children) => element('div', {class: 'stack'}, ...children);

export const bar = (start, end = []) =>
  element('div', {class: 'bar'}, start, element('div', {class: 'end'}, end));

export const field = (label, control) =>
  element('label', {class: 'field'}, element('span', {}, label), control);

export const check = (label, box) => element('label', {class: 'check'}, box, label);

export const facts = (pairs, attributes = {}) =>
  element('dl', attributes, pairs.flatMap(([name, value]) =>
    [element('dt', {}, name), element('dd', {class: 'mono'}, value)]));

export const queueLink = (name, label = name) =>
  element('a', {href: `#queues/${encodeURIComponent(name)}`}, label);
