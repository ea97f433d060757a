// A table of which the daemon filters, sorts and pages the rows.

import * as api from '../api.js';
import {complain} from './dialog.js';
import {bar, button, check, element} from './dom.js';
import {table} from './table.js';
import {number} from './words.js';

const PAGE_ROWS = 50;
const TYPING_MS = 150;

// What each listing was last asked for, so that coming back finds it as it was.
const queries = new Map();

function filterControls(noun, query, change) {
  let typing;
  const filter = element('input', {
    type: 'search', value: query.filter, maxlength: 64, spellcheck: 'false',
    placeholder: `Filter ${noun}  ( / )`, 'aria-label': `Filter ${noun}`,
    input: () => {
      clearTimeout(typing);
      typing = setTimeout(() => change({filter: filter.value.trim()}), TYPING_MS);
    },
  });
  const system = element('input', {type: 'checkbox', checked: query.system,
    change: () => change({system: system.checked})});
  return [filter, 'system' in query && check('Unused SYSTEM.* too', system)];
}

function pager(query, change) {
  const range = element('span', {class: 'faint'});
  const previous = button('Previous', () => change({offset: query.offset - PAGE_ROWS}));
  const next = button('Next', () => change({offset: query.offset + PAGE_ROWS}));
  function update(total) {
    const end = Math.min(query.offset + PAGE_ROWS, total);
    range.textContent = total === 0 ? '' : `${number(query.offset + 1)}–${number(end)} of ${number(total)}`;
    previous.hidden = next.hidden = total <= PAGE_ROWS;
    previous.disabled = query.offset === 0;
    next.disabled = end === total;
  }
  return {nodes: [range, previous, next], update};
}

// `path` is the API's route, and `noun` names the rows in its answer. `more` has other parameters.
export function listing({path, noun = path, columns, keyOf, more = {}, onAnswer = () => {}}) {
  const query = queries.get(path) ?? {filter: '', offset: 0, limit: PAGE_ROWS, ...more};
  queries.set(path, query);
  const reversed = (order) => (order.startsWith('-') ? order.slice(1) : `-${order}`);
  const rows = table(columns, keyOf, (order) => change({sort: order === query.sort ? reversed(order) : order}));
  const pages = pager(query, change);

  async function refresh() {
    const asked = JSON.stringify(query);
    const answer = await api.get(path, query);
    if (asked !== JSON.stringify(query)) return;
    if (query.offset > 0 && query.offset >= answer.total) return change({});
    onAnswer(answer, query);
    rows.fill(answer[noun], query.filter ? `No ${noun} match the filter.` : `There are no ${noun} that you may display.`);
    if (query.sort) rows.markOrder(query.sort);
    pages.update(answer.total);
  }

  function change(changes) {
    Object.assign(query, {offset: 0}, changes);
    return refresh().catch(complain);
  }

  const node = element('section', {class: 'panel'}, bar(filterControls(noun, query, change), pages.nodes), rows.node);
  return {node, refresh};
}
