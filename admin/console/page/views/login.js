import * as api from '../api.js';
import {element, field} from '../parts/dom.js';

const FIRST_USER = `ferry user add ann
ferry mqsc <<'END'
SET CHLAUTH(CONSOLE) TYPE(USERMAP) +
    CLNTUSER('ann') MCAUSER('mqm')
END`;

export function loginView(notice, onLoggedIn) {
  const user = element('input', {autocomplete: 'username', autocapitalize: 'none', required: true});
  const password = element('input', {type: 'password', autocomplete: 'current-password', required: true});
  const trouble = element('p', {class: 'note bad', role: 'alert'}, notice);
  const confirm = element('button', {class: 'primary'}, 'Log in');

  async function submit(event) {
    event.preventDefault();
    confirm.disabled = true;
    trouble.textContent = '';
    await api.logIn(user.value.trim(), password.value).then(onLoggedIn, (error) => {
      trouble.textContent = error.message;
      password.select();
    });
    confirm.disabled = false;
  }

  const form = element('form', {class: 'panel stack login', submit},
    element('h1', {}, 'Log in'), field('User', user), field('Password', password), trouble, confirm,
    element('details', {}, element('summary', {}, 'No user yet?'), element('div', {class: 'stack'},
      element('p', {}, 'On the queue manager’s machine, this makes an administrator:'),
      element('pre', {}, FIRST_USER))));
  return {title: 'Log in', nodes: [form], refresh: () => {}};
}
