// Does each of the console's actions, at the queue manager that test_browser.c has set up.

import assert from 'node:assert/strict';
import {shell, visit} from './browser.js';

const QUEUE = '<i>Q</i>';
const HTML = '<img class=planted src=x onerror=alert(1)>';
const BODY = `{"order":12345678901234567890,"note":"${HTML}"}`;

const bodiesOn = (queue) => shell(`ferry browse -m HUB '${queue}'`);

async function logIn({page, see, logIn, inspect}) {
  await logIn('ann', 'wrong');
  await see('The login was refused');
  await inspect('login');
  await logIn('ann', 'sesame');
  await page.getByRole('heading', {name: 'Queues'}).waitFor();
}

async function findQueue({page, press, see, row, inspect}) {
  await see('1–50 of');
  await press('Next');
  await see('51–');
  await press('Depth');
  await page.locator('tbody tr').first().filter({hasText: 'DEAD'}).waitFor();
  await inspect('queues');
  await page.keyboard.press('/');
  await page.keyboard.type('<I');
  await see('1–2 of 2');
  await see('<img class=planted src=x>');
  await inspect('filtered');
  await row(QUEUE).getByRole('link').press('Enter');
  await see('<i>described</i> · 0 readers');
}

async function putAndBrowse({page, press, see, row, dialog, inspect}) {
  await press('Put a message');
  await dialog.getByLabel('Text').fill(BODY);
  await dialog.getByLabel('Properties').fill('no value');
  await press('Put', dialog);
  await see('A property is written as name=value', dialog);
  await dialog.getByLabel('Properties').fill(`<i>name</i> = ${HTML}`);
  await dialog.getByLabel('Reply to').fill('<i>reply</i>');
  await inspect('put');
  await press('Put', dialog);
  await row(HTML).getByRole('button').click();
  await see(`"order": 12345678901234567890,\n  "note": "${HTML}"`, dialog);
  for (const text of ['<i>name</i>', '<i>reply</i>']) await see(text, dialog);
  await inspect('message');
  await press('Hex', dialog);
  await see('00000000  7b 22 6f 72', dialog);
  await press('Text', dialog);
  assert.equal(await dialog.getByLabel('Data').textContent(), BODY);
  await page.keyboard.press('Escape');
  assert.equal(bodiesOn(QUEUE), `${BODY}\n`);
}

async function moveAndPurge({page, press, see, row, dialog, inspect}) {
  shell(`ferry put -m HUB '${QUEUE}' second third fourth`);
  await press('Why is it not moving?');
  await see(`${QUEUE} is a local queue with 4 messages.`, dialog);
  await see(`ferry get -m HUB '${QUEUE}'`, dialog);
  await inspect('why');
  await press('Close', dialog);
  await row('fourth').waitFor();
  await row(HTML).getByRole('checkbox').press('Space');
  await page.getByText('Attributes').click();
  await inspect('queue');
  await press('Move 1 chosen');
  await dialog.getByLabel('To the queue').fill('NONE');
  await press('Move', dialog);
  await see('has no queue named NONE', dialog);
  await inspect('move');
  await dialog.getByLabel('To the queue').fill('B');
  await press('Move', dialog);
  await row(HTML).waitFor({state: 'detached'});
  assert.equal(bodiesOn('B'), `${BODY}\n`);

  await row('third').getByRole('checkbox').check();
  await press('Discard 1 chosen');
  await press('Discard', dialog);
  await see('Discarded 1 message.');
  assert.equal(bodiesOn(QUEUE), 'second\nfourth\n');
  await press('Purge');
  await press('Purge', dialog);
  await see('No messages are waiting.');
  assert.equal(bodiesOn(QUEUE), '');
}

async function retryDeadLetters({press, follow, see, row, dialog, inspect}) {
  await follow('Dead letters');
  await row('<i>gone</i>').waitFor();
  await inspect('dead-letters');
  await row('MQRC_Q_FULL').getByRole('button').click();
  await see('Header: MQDLH', dialog);
  await inspect('dead-letter');
  await press('Close', dialog);
  await press('Retry all');
  await press('Retry', dialog);
  await see('has no queue named <i>gone</i>', dialog);
  await inspect('retried');
  await press('Close', dialog);
  assert.equal(bodiesOn('A'), '<i>too late</i>\n');
}

async function steerChannel({press, follow, see, row, dialog, inspect}) {
  await follow('Channels');
  await press('Start HUB.TO.DEPOT');
  assert.equal(shell('ferry put -m HUB ORDERS order && ferry get -m DEPOT ORDERS -n 1 --wait 30'), 'order\n');
  await see('running', row('HUB.TO.DEPOT'));
  await inspect('channels');
  await press('Stop HUB.TO.DEPOT');
  await press('Stop', dialog);
  await see(/^stopp/, row('HUB.TO.DEPOT'));
  assert.match(shell('echo "DISPLAY CHSTATUS(HUB.TO.DEPOT)" | ferry mqsc -m HUB'), /STATUS\(STOPP/);
}

async function disconnect({press, follow, row, dialog, inspect}) {
  await follow('Connections');
  await row('<i>till</i>').waitFor();
  await inspect('connections');
  await press('Disconnect', row('<i>till</i>'));
  await press('Disconnect', dialog);
  await row('<i>till</i>').waitFor({state: 'detached'});
}

async function logOut({page, press, row}) {
  await page.reload();
  await row('ferry console').waitFor();
  await press('Log out');
  await page.getByLabel('Password').waitFor();
  assert.doesNotMatch(shell('echo "DISPLAY CONN(*) APPLTAG" | ferry mqsc -m HUB'), /console/);
}

await visit(process.argv[2], async (helpers) => {
  for (const step of [logIn, findQueue, putAndBrowse, moveAndPurge, retryDeadLetters, steerChannel, disconnect, logOut])
    await step(helpers);
});
