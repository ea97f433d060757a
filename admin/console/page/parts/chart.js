// Charts of what this page has seen. The daemon keeps no history, so each begins when first shown.

import {element, replace, shape} from './dom.js';
import {brief, duration} from './words.js';

const KEPT_MS = 10 * 60e3;
const SHORTEST_SPAN_MS = 30e3;
const MOST_HISTORIES = 500;
const TONES = ['first', 'second'];

const histories = new Map();

// Adds a sample to the history of that name, and gives the history.
export function remember(name, sample) {
  const now = Date.now();
  const history = (histories.get(name) ?? []).filter(({time}) => time > now - KEPT_MS);
  history.push({...sample, time: now});
  histories.delete(name);
  histories.set(name, history);
  if (histories.size > MOST_HISTORIES) histories.delete(histories.keys().next().value);
  return history;
}

function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= value);
}

const spanOf = (history) => Math.max(history.at(-1).time - history[0].time, SHORTEST_SPAN_MS);

const highest = (history, keys) => Math.max(...history.flatMap((sample) => keys.map((key) => sample[key] ?? 0)));

// It fills a square of 100, which is stretched to fit. The first point is doubled, to show even alone.
function trace(history, key, top, tone) {
  const span = spanOf(history);
  const end = history.at(-1).time;
  const points = history.filter((sample) => sample[key] !== null).map((sample) =>
    [100 - (100 * (end - sample.time)) / span, 100 - (100 * sample[key]) / top].map((at) => at.toFixed(1)));
  if (points.length === 0) return [];
  return [
    shape('polygon', {class: `area ${tone}`, points: [[points[0][0], 100], ...points, [points.at(-1)[0], 100]].join(' ')}),
    shape('polyline', {class: `trace ${tone}`, points: [points[0], ...points].join(' ')}),
  ];
}

const STRETCHED = {viewBox: '0 0 100 100', preserveAspectRatio: 'none'};

export const sparkline = (history, key) =>
  shape('svg', {class: 'spark', 'aria-hidden': 'true', ...STRETCHED},
    trace(history, key, Math.max(highest(history, [key]), 1), 'first'));

export const gauge = (fraction, tone) =>
  shape('svg', {class: `gauge ${tone}`, role: 'img', 'aria-label': `${Math.round(100 * fraction)}% full`},
    shape('rect', {width: '100%', height: '100%'}),
    shape('rect', {width: `${Math.min(100 * fraction, 100).toFixed(1)}%`, height: '100%'}));

function plot(history, keys, {unit = 1, mark = brief}) {
  const top = unit * roundUp(Math.max(highest(history, keys) / unit, 2));
  const levels = [[top, '10%'], [top / 2, '45%'], [0, '80%']].flatMap(([value, y]) => [
    shape('line', {x1: '13%', x2: '100%', y1: y, y2: y}),
    shape('text', {x: '11%', y, dy: '.3em', 'text-anchor': 'end'}, mark(value)),
  ]);
  return [...levels,
    shape('text', {x: '13%', y: '96%'}, `${duration(spanOf(history))} ago`),
    shape('text', {x: '100%', y: '96%', 'text-anchor': 'end'}, 'now'),
    shape('svg', {class: 'plot', x: '13%', y: '10%', width: '87%', height: '70%', ...STRETCHED},
      keys.flatMap((key, position) => trace(history, key, top, TONES[position])))];
}

// Each series is {key, words, label}, where the label may be a function of the latest sample.
export function chart(title, series, scaleFor = () => ({})) {
  const reading = element('div', {class: 'reading'});
  const drawing = shape('svg', {class: 'chart', 'aria-hidden': 'true'});
  const node = element('figure', {class: 'panel'}, element('figcaption', {}, title), reading, drawing);
  const keys = series.map(({key}) => key);
  function draw(history) {
    const latest = history.at(-1);
    replace(reading, series.map(({key, words, label}, position) =>
      element('span', {class: TONES[position]}, element('b', {}, words(latest[key])),
        typeof label === 'function' ? label(latest) : label)));
    replace(drawing, plot(history, keys, scaleFor(highest(history, keys))));
  }
  return {node, draw};
}

export const timeScale = (most) =>
  ({unit: [86400e3, 3600e3, 60e3].find((unit) => most >= 2 * unit) ?? 1e3, mark: duration});

export function cards(...charts) {
  return {
    node: element('div', {class: 'cards'}, charts.map(({node}) => node)),
    draw: (history) => charts.forEach(({draw}) => draw(history)),
  };
}
