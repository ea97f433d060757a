// Calls to the JSON API. The token is kept by origin, which a cookie is not.

const TOKEN_KEY = 'ferry-token';

export class Refusal extends Error {
  constructor(status, answer) {
    super(explain(answer));
    this.status = status;
  }
}

export function explain({error, reason, reason_name: name}) {
  const sentence = error.charAt(0).toUpperCase() + error.slice(1).replace(/\.$/, '');
  return reason === undefined ? `${sentence}.` : `${sentence} (${[reason, name].join(' ').trim()}).`;
}

async function call(path, options = {}) {
  const headers = {...options.headers, 'X-CSRF-Token': localStorage.getItem(TOKEN_KEY) ?? ''};
  const response = await fetch(`api/${path}`, {...options, headers}).catch(() => {
    const doubt = options.body === undefined ? '' : '; it may or may not have done this';
    throw new Refusal(0, {error: `the queue manager does not answer${doubt}`});
  });
  const answer = await response.json().catch(() => ({error: response.statusText}));
  if (!response.ok) throw new Refusal(response.status, answer);
  return answer;
}

export const get = (path, parameters = {}) => call(`${path}?${new URLSearchParams(parameters)}`);

export const post = (path, parameters = {}) =>
  call(path, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(parameters)});

export const hasToken = () => localStorage.getItem(TOKEN_KEY) !== null;

export const forgetToken = () => localStorage.removeItem(TOKEN_KEY);

export async function logIn(user, password) {
  localStorage.setItem(TOKEN_KEY, (await post('login', {user, password})).token);
}
