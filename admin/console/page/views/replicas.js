import * as api from '../api.js';
import {badge, element, faint, note, replace, stack} from '../parts/dom.js';
import {table} from '../parts/table.js';
import {duration, number, size} from '../parts/words.js';

const TONES = {active: 'good', standby: '', unreachable: 'bad'};

function verdictOn(group) {
  if (group.role === 'copying') return note('warning', `This member is copying a store: ${size(group.copied_bytes)} so far.`);
  if (group.problem) return note('bad', `This member is in no group yet: ${group.problem}.`);
  if (!group.active) return note('bad', 'This member knows of no active member; that takes a majority.');
  if (group.active === group.node) return note('good', `This member, ${group.node}, is active, in term ${group.term}.`);
  return note('warning', `This member, ${group.node}, stands by. `,
    `For queues and channels, open the console of member ${group.active}.`);
}

const columns = [
  {title: 'Member', cell: ({name, isHere}) => [name, isHere && faint(' (this one)')]},
  {title: 'Address', cell: ({address}) => address},
  {title: 'Role', cell: ({role}) => badge(role, TONES[role] ?? 'warning')},
  {title: 'Votes', cell: ({votes}) => (votes ? 'yes' : 'no')},
  {title: 'Entries behind', style: 'number', cell: ({lag}) => number(lag)},
  {title: 'Last heard', style: 'number',
    cell: ({isHere, last_contact_ms: ms}) => !isHere && (ms === null ? 'never' : `${duration(ms)} ago`)},
  {title: 'Problem', style: 'prose', cell: ({problem}) => problem},
];

export function replicasView() {
  const verdict = stack();
  const members = table(columns, ({name}) => name);
  async function refresh() {
    const group = await api.get('replicas');
    replace(verdict, verdictOn(group));
    members.fill(group.members.map((member) => ({...member, isHere: member.name === group.node})), 'There are no members.');
  }
  return {
    title: 'Replicas',
    nodes: [element('h1', {}, 'Replicas'), verdict, element('section', {class: 'panel'}, members.node)],
    refresh,
  };
}
