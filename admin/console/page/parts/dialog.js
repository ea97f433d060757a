// Dialogues, and notices that go by themselves.

import {bar, button, element, note, stack} from './dom.js';

const NOTICE_MS = 6000;

export function notify(text, tone = 'good') {
  const notice = note(tone, text);
  document.getElementById('notices').replaceChildren(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

export const complain = (error) => notify(error.message, 'bad');

function open(title, content, style) {
  const dialog = element('dialog', {class: style, 'aria-label': title, close: () => dialog.remove()}, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function inform(title, ...content) {
  const close = button('Close', () => dialog.close());
  const dialog = open(title, stack(bar(element('h2', {}, title), close), ...content), 'wide');
}

// It stays open, with the cause, if `act` fails.
export function ask({title, content, verb, isDangerous = false, act}) {
  const trouble = element('p', {class: 'note bad', role: 'alert'});
  const confirm = element('button', {class: isDangerous ? 'primary danger' : 'primary'}, verb);
  const cancel = button('Cancel', () => dialog.close());
  async function submit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await act();
      dialog.close();
    } catch (error) {
      if (dialog.open) trouble.textContent = error.message;
      else complain(error);
    }
    confirm.disabled = false;
  }
  const dialog = open(title, element('form', {class: 'stack', submit},
    element('h2', {}, title), content, trouble, bar([], [cancel, confirm])));
}
