// A table that is brought up to date in place, so that the keyboard keeps its position.
// A column is {title, cell, style, order}. With `order`, its title asks for that order.

import {button, element, replace} from './dom.js';

function heading({title, style, order}, onOrder) {
  return element('th', {scope: 'col', class: style},
    order === undefined ? title : button(title, () => onOrder(order), {class: 'plain'}));
}

export function table(columns, keyOf, onOrder) {
  const headings = columns.map((column) => heading(column, onOrder));
  const body = element('tbody');
  const empty = element('p', {class: 'empty'}, 'Loading…');
  let lines = new Map();

  function lineFor(row) {
    const line = lines.get(keyOf(row)) ??
      element('tr', {}, columns.map(({style}) => element('td', {class: style})));
    columns.forEach(({cell}, position) => replace(line.cells[position], cell(row)));
    return line;
  }

  function fill(rows, whenEmpty) {
    const focused = document.activeElement;
    lines = new Map(rows.map((row) => [keyOf(row), lineFor(row)]));
    const wanted = [...lines.values()];
    if (wanted.length !== body.rows.length || wanted.some((line, position) => line !== body.rows[position])) {
      body.replaceChildren(...wanted);
      if (body.contains(focused)) focused.focus({preventScroll: true});
    }
    empty.textContent = whenEmpty;
    empty.hidden = rows.length > 0;
  }

  function markOrder(order) {
    const name = (word) => word?.replace('-', '');
    columns.forEach((column, position) => {
      if (name(column.order) !== name(order)) headings[position].removeAttribute('aria-sort');
      else headings[position].setAttribute('aria-sort', order.startsWith('-') ? 'descending' : 'ascending');
    });
  }

  const node = element('div', {class: 'scroller'},
    element('table', {}, element('thead', {}, element('tr', {}, headings)), body), empty);
  return {node, fill, markOrder};
}
