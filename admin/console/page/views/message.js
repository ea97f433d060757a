// One message: its data as text, JSON or hex, and its headers, properties and descriptor.

import * as api from '../api.js';
import {inform} from '../parts/dialog.js';
import {bar, button, element, facts, faint, note, stack} from '../parts/dom.js';
import {bytesOf, duration, hex, size, textOf} from '../parts/words.js';

const ROW_BYTES = 16;

const meanings = {
  MsgType: (value) => ({1: 'request', 2: 'reply', 4: 'report', 8: 'datagram'})[value],
  Persistence: (value) => ['not persistent', 'persistent'][value],
  Expiry: (value) => (value < 0 ? 'never' : `in ${duration(100 * value)}`),
  CodedCharSetId: (value) => ({37: 'EBCDIC', 500: 'EBCDIC', 819: 'ISO 8859-1', 1200: 'UTF-16', 1208: 'UTF-8'})[value],
};

function fieldsOf(structure) {
  return facts(Object.entries(structure).filter(([, value]) => textOf(value) !== '').map(([name, value]) => {
    const meaning = meanings[name]?.(value);
    return [name, meaning ? `${value} (${meaning})` : textOf(value)];
  }));
}

function dump(bytes) {
  const lines = [];
  for (let at = 0; at < bytes.length; at += ROW_BYTES) {
    const row = bytes.subarray(at, at + ROW_BYTES);
    const letters = Array.from(row, (byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.'));
    lines.push(`${at.toString(16).padStart(8, '0')}  ${hex(row).join(' ').padEnd(3 * ROW_BYTES)} ${letters.join('')}`);
  }
  return lines.join('\n');
}

// It works on the text, as parsing would round long numbers and drop repeated keys.
function indent(json) {
  let depth = 0;
  const lineBreak = () => `\n${'  '.repeat(Math.min(depth, 40))}`;
  return json.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[[\]{},:]|\s+/g, (token) => {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (['{', '[', ','].includes(token)) return token + lineBreak();
    if (['}', ']'].includes(token)) return lineBreak() + token;
    return token === ':' ? ': ' : token.trim();
  });
}

function isJson(text) {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}

function dataOf({text, data, data_length: length, has_more_data: isCut}) {
  const forms = [
    isJson(text) && ['JSON', () => indent(text)],
    text !== null && ['Text', () => text],
    ['Hex', () => dump(bytesOf(data))],
  ].filter(Boolean);
  const content = element('pre', {tabindex: 0, 'aria-label': 'Data'});
  const choices = forms.map(([label, render]) => button(label, ({target}) => {
    for (const choice of choices) choice.setAttribute('aria-pressed', String(choice === target));
    content.textContent = render();
  }));
  choices[0].click();
  const cut = isCut ? `; the first ${size(bytesOf(data).length)} are shown, and ferry export gives all` : '';
  return stack(bar([element('h3', {}, 'Data'), faint(size(length) + cut)], choices), content);
}

const section = (title, ...content) =>
  element('details', {open: true}, element('summary', {}, title), ...content);

export async function showMessage(queue, token) {
  const message = await api.get('message', {queue, token});
  const death = message.dead_letter;
  const properties = message.properties.map(({name, type, value}) =>
    [textOf(name), type === 'string' ? textOf(value) : `${textOf(value)} (${type})`]);
  inform(`Message on ${queue}`,
    death && note('bad', `It did not reach ${death.queue}. ${api.explain({...death, error: death.error || 'the reason was'})}`,
      death.remedy && `\n${death.remedy}`),
    dataOf(message),
    properties.length > 0 && section('Properties', facts(properties)),
    message.has_more_properties && faint('There are more properties than can be shown.'),
    message.headers.map(({name, fields}) => section(`Header: ${name}`, fieldsOf(fields))),
    section('Descriptor', fieldsOf(message.descriptor)));
}
