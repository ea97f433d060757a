// A page of a queue's messages, of which some may be chosen for an action.

import * as api from '../api.js';
import {complain} from '../parts/dialog.js';
import {badge, bar, button, element, faint} from '../parts/dom.js';
import {table} from '../parts/table.js';
import {number, putTime, size, textOf} from '../parts/words.js';
import * as actions from './actions.js';
import {showMessage} from './message.js';

const PAGE_ROWS = 25;

function columnsFor(queue, isForDeadLetters, checkbox, checkAll) {
  const opener = ({token, descriptor}) =>
    button(putTime(descriptor), () => showMessage(queue, token).catch(complain), {class: 'plain link'});
  const preview = ({preview: text}) =>
    (text ? element('span', {class: 'mono'}, text) : faint(text === null ? 'binary data' : 'no data'));
  const particulars = isForDeadLetters ? [
    {title: 'Was going to', cell: ({dead_letter: death}) => death && [death.queue, death.qmgr].filter(Boolean).join(' at ')},
    {title: 'Why', cell: ({dead_letter: death}) =>
      (death ? badge(death.reason_name ?? death.reason, 'bad') : faint('no header'))},
  ] : [
    {title: 'Put by', cell: ({descriptor}) => textOf(descriptor.PutApplName)},
    {title: 'Priority', style: 'number', cell: ({descriptor}) => number(descriptor.Priority)},
    {title: 'Backouts', style: 'number', cell: ({descriptor}) => number(descriptor.BackoutCount)},
  ];
  return [{title: checkAll, style: 'narrow', cell: checkbox}, {title: 'Put at (UTC)', style: 'narrow', cell: opener},
    {title: 'Data', style: 'preview', cell: preview}, ...particulars,
    {title: 'Size', style: 'number', cell: ({length}) => size(length)}];
}

export function messageList(queue, {isForDeadLetters, onChange}) {
  const starts = ['']; // The token that each page so far comes after.
  let page = {messages: [], has_more: false};
  let chosen = new Set();
  const tokens = () => (chosen.size > 0 ? [...chosen] : undefined);
  const checkAll = element('input', {type: 'checkbox', 'aria-label': 'Choose all on this page',
    change: () => choose(checkAll.checked ? page.messages.map(({token}) => token) : [])});
  const checkbox = ({token}) => element('input', {type: 'checkbox', 'aria-label': 'Choose this message', value: token,
    change: ({target}) => choose(target.checked ? [...chosen, token] : [...chosen].filter((each) => each !== token))});
  const rows = table(columnsFor(queue, isForDeadLetters, checkbox, checkAll), ({token}) => token);
  const retry = button('', () => actions.retry(queue, tokens(), onChange));
  const move = button('', () => actions.move(queue, tokens(), onChange));
  const discard = button('', () => actions.discard(queue, tokens(), onChange), {class: 'danger'});
  const previous = button('Previous', () => turn(() => starts.pop()));
  const next = button('Next', () => turn(() => starts.push(page.messages.at(-1).token)));

  function choose(wanted) {
    chosen = new Set(wanted.filter((token) => page.messages.some((message) => message.token === token)));
    for (const box of rows.node.querySelectorAll('tbody input')) box.checked = chosen.has(box.value);
    checkAll.checked = chosen.size > 0 && chosen.size === page.messages.length;
    const which = chosen.size > 0 ? `${chosen.size} chosen` : 'all';
    [retry.textContent, move.textContent, discard.textContent] = ['Retry', 'Move', 'Discard'].map((verb) => `${verb} ${which}`);
    retry.hidden = !page.messages.some((message) => message.dead_letter);
    move.hidden = page.messages.length === 0;
    discard.hidden = chosen.size === 0;
  }

  async function refresh() {
    let whenEmpty = 'No messages are waiting.';
    page = await api.get('messages', {queue, after: starts.at(-1), limit: PAGE_ROWS}).catch((error) => {
      if (error.status !== 403 && error.status !== 409) throw error;
      whenEmpty = `The messages cannot be shown. ${error.message}`;
      return {messages: [], has_more: false};
    });
    if (page.messages.length === 0 && starts.length > 1) return turn(() => starts.splice(1));
    rows.fill(page.messages, whenEmpty);
    choose([...chosen]);
    previous.hidden = next.hidden = starts.length === 1 && !page.has_more;
    previous.disabled = starts.length === 1;
    next.disabled = !page.has_more;
  }

  function turn(step) {
    step();
    previous.disabled = next.disabled = true;
    return refresh().catch(complain);
  }

  const node = element('section', {class: 'panel'},
    bar([element('h2', {}, 'Messages'), retry, move, discard], [previous, next]), rows.node);
  return {node, refresh};
}
