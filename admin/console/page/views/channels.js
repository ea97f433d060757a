import * as api from '../api.js';
import {ask, complain, notify} from '../parts/dialog.js';
import {badge, button, element, faint, queueLink} from '../parts/dom.js';
import {listing} from '../parts/listing.js';
import {number} from '../parts/words.js';

const TYPES = {SDR: 'sender', SVR: 'server', RCVR: 'receiver', RQSTR: 'requester', SVRCONN: 'clients',
  CLUSSDR: 'cluster sender', CLUSRCVR: 'cluster receiver'};
const TONES = {RUNNING: 'good', BINDING: 'warning', PAUSED: 'warning', STOPPING: 'warning', RETRYING: 'bad',
  STOPPED: 'bad'};
const CALLERS = ['SDR', 'SVR', 'RQSTR', 'CLUSSDR'];

export const stateBadge = (state) => badge(state.toLowerCase(), TONES[state]);

// An end that is called is open for as long as it is not stopped, so it needs no start.
const canStart = ({type, state}) => state === 'STOPPED' || (state === 'INACTIVE' && CALLERS.includes(type));

export function channelsView() {
  async function command(verb, channel, outcome) {
    await api.post(`channel/${verb}`, {channel});
    notify(`${channel} ${outcome}.`);
    await refresh();
  }
  const start = ({name}, label = 'Start') =>
    button(label, () => command('start', name, 'has been started').catch(complain), {'aria-label': `${label} ${name}`});
  const stop = ({name}) => button('Stop', () => ask({
    title: `Stop ${name}`, verb: 'Stop', isDangerous: true,
    content: element('p', {}, 'Its connections end, and it stays stopped until someone starts it. No message is lost.'),
    act: () => command('stop', name, 'has been told to stop'),
  }), {'aria-label': `Stop ${name}`});

  const columns = [
    {title: 'Channel', cell: ({name}) => name},
    {title: 'Type', cell: ({type}) => faint(TYPES[type] ?? type)},
    {title: 'State', cell: ({state, instances}) => [stateBadge(state), instances > 1 && badge(`${number(instances)} instances`)]},
    {title: 'Partner', cell: ({partner, address}) => [partner, partner && ' ', faint(address)]},
    {title: 'Queue', cell: ({transmission_queue: queue}) => queue && queueLink(queue)},
    {title: 'Messages', style: 'number', cell: ({messages}) => number(messages)},
    {title: 'Problem', style: 'prose', cell: (channel) => channel.last_error},
    {title: 'Action', style: 'actions', cell: (channel) =>
      (canStart(channel) ? start(channel) : [channel.state === 'RETRYING' && start(channel, 'Try now'), stop(channel)])},
  ];
  const {node, refresh} = listing({path: 'channels', columns, keyOf: ({name}) => name, more: {system: false}});
  return {title: 'Channels', nodes: [element('h1', {}, 'Channels'), node], refresh};
}
