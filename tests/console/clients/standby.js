// Logs in at a standby, and sees it take over.

import {shell, visit} from './browser.js';

const [url, member] = process.argv.slice(2);

await visit(url, async ({page, follow, see, logIn, inspect}) => {
  await logIn('ann', 'sesame');
  await see(`This member, ${member}, stands by.`);
  await inspect('replicas');
  shell(`ferry replica handover ${member}`);
  await page.getByRole('heading', {name: 'Queues'}).waitFor();
  await follow('Replicas');
  await see(`This member, ${member}, is active`);
});
