// Chooses the view that the address names, and refreshes it for as long as someone can see it.
// A view is a function that gives {title, nodes, refresh}.

import * as api from './api.js';
import {button, element, replace} from './parts/dom.js';
import {channelsView} from './views/channels.js';
import {clusterView} from './views/cluster.js';
import {connectionsView} from './views/connections.js';
import {loginView} from './views/login.js';
import {queueView} from './views/queue.js';
import {queuesView} from './views/queues.js';
import {replicasView} from './views/replicas.js';

const REFRESH_MS = 2000;
const SECOND_LOOK_MS = 600; // Rates need two, so that one comes sooner.

const active = (status) => status.is_active;
const pages = [
  {path: 'queues', label: 'Queues', suits: active,
    view: (name, status) => (name ? queueView(name, status) : queuesView())},
  {path: 'dead-letters', label: 'Dead letters', suits: (status) => active(status) && status.dead_letter_queue,
    view: (name, status) => queueView(status.dead_letter_queue, status)},
  {path: 'channels', label: 'Channels', suits: active, view: channelsView},
  {path: 'connections', label: 'Connections', suits: (status) => active(status) && status.may_display,
    view: connectionsView},
  {path: 'cluster', label: 'Cluster', suits: (status) => status.is_clustered && status.may_display, view: clusterView},
  {path: 'replicas', label: 'Replicas', view: replicasView,
    suits: (status) => status.is_replicated && (status.may_display || !active(status))},
];

const part = (id) => document.getElementById(id);
let shown = {}; // The view, and the place that it was made for.
let timer;

function show(place, view, qmgr) {
  shown = {place, view};
  document.title = [view.title, qmgr, 'ferry'].filter(Boolean).join(' · ');
  document.querySelector('dialog')?.close();
  part('view').replaceChildren(...view.nodes);
  (part('view').querySelector('.login input') ?? part('view')).focus({preventScroll: true});
}

function showLogin(notice) {
  api.forgetToken();
  for (const id of ['qmgr', 'pages', 'account', 'trouble']) part(id).replaceChildren();
  if (shown.place !== 'login') show('login', loginView(notice, refresh));
}

async function logOut() {
  await api.post('logout').then(() => showLogin(''), report);
}

function drawFrame(status, offered, current) {
  part('qmgr').textContent = status.name;
  replace(part('pages'), ...offered.map((page) =>
    element('a', {href: `#${page.path}`, 'aria-current': page === current && 'page'}, page.label)));
  replace(part('account'), element('span', {}, status.user), button('Log out', logOut));
}

function choose(status) {
  const [, path, name] = location.hash.match(/^#?([^/]*)\/?(.*)$/);
  const offered = pages.filter((page) => page.suits(status));
  const page = offered.find((each) => each.path === path) ?? offered[0];
  const subject = page.path === path ? decodeURIComponent(name) : '';
  drawFrame(status, offered, page);
  const place = `${page.path}/${subject}`;
  if (shown.place !== place) show(place, page.view(subject, status), status.name);
}

function report(error) {
  if (error.status === 401) showLogin('Your session has ended.');
  else part('trouble').textContent = error.message;
}

async function refresh() {
  if (!api.hasToken()) return showLogin('');
  try {
    const status = await api.get('status');
    if (!api.hasToken()) return;
    choose(status);
    await shown.view.refresh();
    const shortage = status.disk?.shortage;
    part('trouble').textContent = shortage ? `Puts are refused, as ${shortage}.` : '';
  } catch (error) {
    report(error);
  }
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || refresh(), shown.isSettled ? REFRESH_MS : SECOND_LOOK_MS);
  shown.isSettled = true;
}

addEventListener('hashchange', refresh);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
addEventListener('keydown', (event) => {
  const filter = document.querySelector('input[type=search]');
  if (event.key !== '/' || filter === null || event.target.matches('input, textarea')) return;
  event.preventDefault();
  filter.focus();
});
refresh();
