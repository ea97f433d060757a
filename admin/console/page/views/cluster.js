// Each cluster as this member sees it: a map with this member in the middle, and who hosts what.

import {badge, element, faint, note, replace, shape, stack} from '../parts/dom.js';
import {listing} from '../parts/listing.js';
import {table} from '../parts/table.js';
import {number} from '../parts/words.js';

const MAP_WIDTH = 1100;
const BOX = {width: 250, height: 52};
const ROW_HEIGHT = 66;
const LONGEST_NAME = 26;
const TONES = {UP: 'good', DOWN: 'bad', FULL: 'warning', SUSPENDED: 'warning', DISABLED: 'warning'};

const nameOf = (member) => member.name || `${member.channel} (no answer yet)`;
const stateBadge = ({state}) => badge(state.toLowerCase(), TONES[state]);

function box(member, {x, y}) {
  const name = nameOf(member);
  const roles = [member.state.toLowerCase(), member.is_name_server && 'name server', member.is_self && 'here'];
  return shape('g', {class: `member ${member.is_self ? 'self' : ''} ${TONES[member.state] ?? ''}`,
    transform: `translate(${x - BOX.width / 2} ${y - BOX.height / 2})`},
  shape('title', {}, [name, member.address, member.problem].filter(Boolean).join('\n')),
  shape('rect', {...BOX, rx: 8}),
  shape('circle', {cx: 20, cy: BOX.height / 2, r: 6}),
  shape('text', {x: 38, y: 22, class: 'name'}, name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name),
  shape('text', {x: 38, y: 40}, roles.filter(Boolean).join(' · ')));
}

function link(member, middle, place) {
  const side = Math.sign(place.x - middle.x);
  const [start, end] = [middle.x + (side * BOX.width) / 2, place.x - (side * BOX.width) / 2];
  const bend = start + (end - start) / 4;
  const style = {RUNNING: 'good', INACTIVE: 'idle'}[member.channel_state] ?? 'bad broken';
  return shape('g', {class: `way ${style}`},
    shape('path', {d: `M${start} ${middle.y}C${bend} ${middle.y} ${start} ${place.y} ${2 * bend - start} ${place.y}H${end}`}),
    member.waiting > 0 && shape('text', {x: end - side * 8, y: place.y - 7, 'text-anchor': side > 0 ? 'end' : 'start'},
      `${number(member.waiting)} waiting`));
}

// The others stand in two columns, so that any number of them stays legible.
function map(members) {
  const self = members.find((member) => member.is_self);
  const others = members.filter((member) => !member.is_self && !['REMOVED', 'LEFT'].includes(member.state));
  const perSide = Math.max(Math.ceil(others.length / 2), 1);
  const middle = {x: MAP_WIDTH / 2, y: (perSide * ROW_HEIGHT) / 2};
  const places = others.map((member, position) => {
    const isRight = position < perSide;
    const count = isRight ? perSide : others.length - perSide;
    return {x: isRight ? MAP_WIDTH - BOX.width / 2 - 2 : BOX.width / 2 + 2,
      y: middle.y + ((position % perSide) - (count - 1) / 2) * ROW_HEIGHT};
  });
  return shape('svg', {class: 'map', viewBox: `0 0 ${MAP_WIDTH} ${2 * middle.y}`, role: 'img',
    'aria-label': 'A map of the members, which the table below lists'},
  others.map((member, position) => link(member, middle, places[position])),
  others.map((member, position) => box(member, places[position])),
  box(self ?? {name: 'This queue manager', state: 'NOT A MEMBER', is_self: true}, middle));
}

const panelFor = (cluster, members) => element('section', {class: 'panel padded stack'},
  element('h2', {}, `Map of ${cluster.name}`),
  !cluster.is_in_touch && !cluster.is_name_server && note('warning', 'No name server is in touch, so this may be out of date.'),
  map(members.filter((member) => member.cluster === cluster.name)),
  faint('A solid line is a running channel from here, a red one is failing, and a dotted one is not in use.'));

const figure = (title, key) => ({title, style: 'number', cell: (row) => !row.is_self && number(row[key])});

const memberColumns = [
  {title: 'Member', cell: (member) => [nameOf(member), member.is_self && faint(' (this one)')]},
  {title: 'Cluster', cell: ({cluster}) => cluster},
  {title: 'State', cell: stateBadge},
  {title: 'Address', cell: ({address}) => address},
  {title: 'Weight', style: 'number', cell: ({weight}) => number(weight)},
  figure('Sent', 'sent'), figure('Waiting', 'waiting'), figure('In doubt', 'in_doubt'),
  {title: 'Problem', style: 'prose', cell: ({problem}) => problem},
];

const queueColumns = [
  {title: 'Queue', cell: ({name}) => name},
  {title: 'Host', cell: ({member}) => member},
  {title: 'Cluster', cell: ({cluster}) => cluster},
  {title: 'State', cell: stateBadge},
  figure('Rank', 'rank'), figure('Priority', 'priority'),
];

export function clusterView() {
  const maps = stack();
  const members = table(memberColumns, ({cluster, name, channel}) => [cluster, name, channel].join());
  const queues = listing({
    path: 'cluster', noun: 'queues', columns: queueColumns, keyOf: ({cluster, name, member}) => [cluster, name, member].join(),
    onAnswer: (answer) => {
      replace(maps, answer.clusters.map((cluster) => panelFor(cluster, answer.members)));
      members.fill(answer.members, 'No members are known.');
    },
  });
  return {
    title: 'Cluster',
    nodes: [element('h1', {}, 'Cluster'), maps, element('section', {class: 'panel'}, members.node), queues.node],
    refresh: queues.refresh,
  };
}
