import * as api from '../api.js';
import {cards, chart, timeScale} from '../parts/chart.js';
import {complain} from '../parts/dialog.js';
import {badge, bar, button, element, facts, replace} from '../parts/dom.js';
import {counted, duration, number} from '../parts/words.js';
import * as actions from './actions.js';
import {messageList} from './messages.js';
import {rateChart, rememberQueue, typeInWords, warningsOf} from './queues.js';

function summaryOf(queue) {
  const use = queue.type !== 'QLOCAL' ? [] : [counted(queue.readers, 'reader'), counted(queue.writers, 'writer'),
    queue.uncommitted > 0 && `${number(queue.uncommitted)} uncommitted`];
  return [queue.description, ...use].filter(Boolean).join(' · ');
}

const queueCharts = () => cards(
  chart('Depth', [{key: 'depth', words: number, label: (latest) => `of ${number(latest.max_depth)}`}]),
  chart('Oldest message', [{key: 'age', words: duration}], timeScale),
  rateChart());

export function queueView(name, status) {
  const isForDeadLetters = name === status.dead_letter_queue;
  const onChange = () => refresh(true).catch(complain);
  const title = element('h1', {}, isForDeadLetters ? 'Dead letters' : name);
  const badges = element('span', {class: 'bar'});
  const summary = element('p', {class: 'faint'});
  const put = button('Put a message', () => actions.put(name, onChange), {class: isForDeadLetters ? '' : 'primary'});
  const purge = button('Purge', () => actions.purge(name, onChange), {class: 'danger'});
  const why = button('Why is it not moving?', () => actions.why(name), {hidden: !status.is_administrator});
  const charts = queueCharts();
  const messages = messageList(name, {isForDeadLetters, onChange});
  const attributes = element('div');
  const details = element('details', {class: 'panel padded'}, element('summary', {}, 'Attributes'), attributes);
  charts.node.hidden = messages.node.hidden = details.hidden = put.hidden = purge.hidden = true;
  let lastSeen;

  // A browse opens the queue, so it is repeated only when the queue has changed.
  async function refresh(mustBrowse) {
    const queue = await api.get('queue', {queue: name});
    const isLocal = queue.type === 'QLOCAL';
    if (!isForDeadLetters) replace(title, queue.long_name);
    replace(badges, badge(isForDeadLetters ? name : typeInWords(queue)), warningsOf(queue));
    replace(summary, summaryOf(queue));
    replace(attributes, facts(Object.entries(queue.attributes).filter(([, value]) => value).sort(), {class: 'columns'}));
    charts.node.hidden = messages.node.hidden = purge.hidden = !isLocal;
    put.hidden = queue.type === 'QMODEL';
    details.hidden = false;
    if (!isLocal) return;
    charts.draw(rememberQueue(queue));
    const seen = [queue.depth, queue.puts, queue.gets, queue.uncommitted, queue.get_disabled].join();
    if (mustBrowse || seen !== lastSeen) await messages.refresh();
    lastSeen = seen;
  }

  return {
    title: title.textContent,
    nodes: [element('div', {}, bar([title, badges], [why, purge, put]), summary), charts.node, messages.node, details],
    refresh,
  };
}
