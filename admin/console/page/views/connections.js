import * as api from '../api.js';
import {ask, notify} from '../parts/dialog.js';
import {button, element, faint} from '../parts/dom.js';
import {listing} from '../parts/listing.js';
import {number} from '../parts/words.js';

function originOf({process, channel, address, is_internal: isInternal}) {
  if (address) return [address, faint(` by ${channel}`)];
  return isInternal ? faint('the queue manager') : [`process ${process}`, faint(' on this machine')];
}

const objectsOf = ({objects, handles}) =>
  [objects.toSorted().join(', '), handles > objects.length && faint(` and ${number(handles - objects.length)} more`)];

export function connectionsView() {
  const stop = ({id, application}) => button('Disconnect', () => ask({
    title: `Disconnect ${application}`, verb: 'Disconnect', isDangerous: true,
    content: element('p', {}, 'Its open unit of work is backed out. It may connect again.'),
    act: async () => {
      await api.post('connection/stop', {connection: id});
      notify(`${application} has been disconnected.`);
      await refresh();
    },
  }));

  const columns = [
    {title: 'Application', cell: ({application}) => application},
    {title: 'User', cell: ({user, proved_user: proved}) => (proved && proved !== user ? [proved, faint(` as ${user}`)] : user)},
    {title: 'From', cell: originOf},
    {title: 'Has open', style: 'prose', cell: objectsOf},
    {title: 'Uncommitted', style: 'number', cell: ({uncommitted}) => number(uncommitted)},
    {title: 'Id', cell: ({id}) => element('span', {class: 'mono faint'}, id)},
    {title: 'Action', style: 'actions', cell: (connection) => !connection.is_internal && stop(connection)},
  ];
  const {node, refresh} = listing({path: 'connections', columns, keyOf: ({id}) => id});
  return {title: 'Connections', nodes: [element('h1', {}, 'Connections'), node], refresh};
}
