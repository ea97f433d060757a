// Looks at the map of a cluster, while a member goes down.

import {shell, visit} from './browser.js';

const [url, eastProcess] = process.argv.slice(2);

await visit(url, async ({page, follow, see, row, logIn, inspect}) => {
  const onMap = (name) => page.locator('.map .member').filter({hasText: name});
  await logIn('ann', 'sesame');
  await follow('Cluster');
  await see('up · name server · here', onMap('HUB'));
  await see('up', row('ORDERS').filter({hasText: 'EAST'}));
  process.kill(Number(eastProcess));
  await onMap('EAST').filter({hasText: 'down'}).waitFor();
  shell('ferry put -m HUB ORDERS order');
  await page.locator('.map .way.good').waitFor({state: 'attached'});
  await inspect('cluster');
});
