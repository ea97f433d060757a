import {cards, chart, gauge, remember, sparkline} from '../parts/chart.js';
import {badge, element, faint, queueLink} from '../parts/dom.js';
import {listing} from '../parts/listing.js';
import {counted, duration, number, rate} from '../parts/words.js';

const NEARLY_FULL = 0.8;

const holdsMessages = (queue) => queue.type === 'QLOCAL';

export function typeInWords(queue) {
  if (queue.type === 'QALIAS') return `alias of ${queue.target}`;
  if (queue.type === 'QREMOTE') return `remote: ${queue.target || 'any'} at ${queue.target_qmgr}`;
  if (queue.type === 'QMODEL') return 'model';
  return queue.is_transmission ? 'transmission' : 'local';
}

export const warningsOf = (queue) => [
  queue.depth >= queue.max_depth && badge('full', 'bad'),
  queue.put_disabled && badge('puts disabled', 'warning'),
  queue.get_disabled && badge('gets disabled', 'warning'),
];

export const rememberQueue = (queue) => remember(`queue ${queue.name}`, {
  depth: queue.depth, max_depth: queue.max_depth, age: queue.depth > 0 ? queue.oldest_age_ms : null,
  put_rate: queue.put_rate, get_rate: queue.get_rate,
});

export const rateChart = () => chart('Messages a second',
  [{key: 'put_rate', words: rate, label: 'put'}, {key: 'get_rate', words: rate, label: 'got'}]);

function fullness({depth, max_depth: most}) {
  const fraction = depth >= most ? 1 : depth / most;
  return gauge(fraction, fraction >= NEARLY_FULL ? 'bad' : '');
}

const ifLocal = (cell) => (queue) => holdsMessages(queue) && cell(queue);
const figure = (title, cell, order) => ({title, order, style: 'number', cell: ifLocal(cell)});

const columns = [
  {title: 'Queue', order: 'name', cell: (queue) => [queueLink(queue.name, queue.long_name), ...warningsOf(queue)]},
  {title: 'Type', cell: (queue) => faint(typeInWords(queue))},
  figure('Depth', (queue) => number(queue.depth), '-depth'),
  {title: 'Full', style: 'narrow', cell: ifLocal(fullness)},
  {title: 'Trend', style: 'narrow', cell: ifLocal((queue) => sparkline(rememberQueue(queue), 'depth'))},
  figure('Oldest', (queue) => duration(queue.depth > 0 ? queue.oldest_age_ms : null), '-age'),
  figure('Put/s', (queue) => rate(queue.put_rate), '-put_rate'),
  figure('Got/s', (queue) => rate(queue.get_rate), '-get_rate'),
  figure('Readers', (queue) => number(queue.readers)),
  figure('Writers', (queue) => number(queue.writers)),
];

export function queuesView() {
  const charts = cards(
    chart('Messages waiting', [{key: 'depth', words: number, label: ({total}) => `on ${counted(total, 'queue')}`}]),
    rateChart());
  const {node, refresh} = listing({
    path: 'queues', columns, keyOf: ({name}) => name, more: {system: false, sort: 'name'},
    onAnswer: ({total, depth, put_rate, get_rate}, {filter}) =>
      charts.draw(remember(`queues ${filter}`, {total, depth, put_rate, get_rate})),
  });
  return {title: 'Queues', nodes: [element('h1', {}, 'Queues'), charts.node, node], refresh};
}
