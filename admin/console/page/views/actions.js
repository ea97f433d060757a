// What can be done to a queue's messages. Without tokens, an action is for all of them.

import * as api from '../api.js';
import {ask, complain, inform, notify} from '../parts/dialog.js';
import {check, element, faint, field, note} from '../parts/dom.js';
import {counted, number} from '../parts/words.js';

const which = (tokens) => (tokens ? counted(tokens.length, 'message') : 'all messages');

function report(deed, {done, gone, failed, failures}) {
  const outcome = `${deed} ${counted(done, 'message')}.${gone > 0 ? ` ${number(gone)} had gone already.` : ''}`;
  if (failed === 0) return notify(outcome);
  const causes = new Set(failures.map((failure) => [api.explain(failure), failure.remedy].join('\n').trim()));
  inform(outcome, element('p', {}, 'The rest are still on the queue:'), [...causes].map((cause) => note('bad', cause)));
}

function transfer(path, deed, parameters, onChange) {
  return async () => {
    report(deed, await api.post(path, parameters()));
    onChange();
  };
}

function propertiesIn(text) {
  return text.split('\n').filter((line) => line.trim() !== '').map((line) => {
    const [, name, value] = line.match(/^\s*([^=\s][^=]*?)\s*=\s*(.*)$/) ?? [];
    if (name === undefined) throw new Error(`A property is written as name=value, and not as “${line}”.`);
    return {name, value};
  });
}

export function put(queue, onChange) {
  const body = element('textarea', {rows: 8, spellcheck: 'false'});
  const properties = element('textarea', {rows: 2, spellcheck: 'false', placeholder: 'name=value, one a line'});
  const priority = element('input', {type: 'number', min: 0, max: 9, placeholder: 'as the queue says'});
  const replyTo = element('input', {maxlength: 48, spellcheck: 'false'});
  const persistent = element('input', {type: 'checkbox', checked: true});
  ask({
    title: `Put a message to ${queue}`, verb: 'Put',
    content: [field('Text', body), field('Properties', properties),
      element('div', {class: 'bar'}, field('Priority', priority), field('Reply to', replyTo)), check('Persistent', persistent)],
    act: async () => {
      const descriptor = {Persistence: Number(persistent.checked), ReplyToQ: replyTo.value.trim(),
        Priority: priority.value === '' ? undefined : priority.valueAsNumber};
      await api.post('put', {queue, message: {body: body.value, properties: propertiesIn(properties.value), descriptor}});
      notify(`Put a message to ${queue}.`);
      onChange();
    },
  });
}

export function move(queue, tokens, onChange) {
  const names = element('datalist', {id: 'queue-names'});
  const suggest = async () => {
    const {queues} = await api.get('queues', {filter: to.value, limit: 12}).catch(() => ({queues: []}));
    names.replaceChildren(...queues.filter(({name}) => name !== queue).map(({name}) => element('option', {value: name})));
  };
  const to = element('input', {list: names.id, required: true, maxlength: 48, autocomplete: 'off', input: suggest});
  suggest();
  ask({
    title: `Move ${which(tokens)} from ${queue}`, verb: 'Move',
    content: [field('To the queue', to), names, faint('Each keeps its ids, context, properties and headers.')],
    act: transfer('move', 'Moved', () => ({queue, tokens, to: to.value.trim()}), onChange),
  });
}

export function retry(queue, tokens, onChange) {
  ask({
    title: `Retry ${which(tokens)}`, verb: 'Retry',
    content: element('p', {}, 'Each is put where it was going, with your rights, and without its dead-letter header.'),
    act: transfer('retry', 'Put back', () => ({queue, tokens}), onChange),
  });
}

export function discard(queue, tokens, onChange) {
  ask({
    title: `Discard ${which(tokens)} from ${queue}`, verb: 'Discard', isDangerous: true,
    content: element('p', {}, 'This cannot be undone.'),
    act: transfer('discard', 'Discarded', () => ({queue, tokens}), onChange),
  });
}

export function purge(queue, onChange) {
  ask({
    title: `Purge ${queue}`, verb: 'Purge', isDangerous: true,
    content: element('p', {}, 'Every message that is waiting on it will be discarded. This cannot be undone.'),
    act: transfer('purge', 'Discarded', () => ({queue}), onChange),
  });
}

export function why(queue) {
  api.get('why', {queue}).then(({text}) => inform(`ferry why ${queue}`, element('pre', {tabindex: 0}, text)), complain);
}
