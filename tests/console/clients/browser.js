// Opens the console in the Chromium that is on the PATH, and notes whatever a page should not do.

import assert from 'node:assert/strict';
import {execSync} from 'node:child_process';
import {createRequire} from 'node:module';

const {chromium} = createRequire(import.meta.url)('playwright-core');

export const shell = (command) => execSync(command, {encoding: 'utf8'});

async function photograph(page, name) {
  if (!process.env.SCREENSHOTS) return;
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({colorScheme});
    await page.screenshot({path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png`});
  }
}

// The tests' HTML makes only elements that the console never does, or that have the class "planted".
function helpersFor(page) {
  return {
    page,
    press: (name, within = page) => within.getByRole('button', {name, exact: true}).click(),
    follow: (name) => page.getByRole('link', {name, exact: true}).click(),
    see: (text, within = page) => within.getByText(text).first().waitFor(),
    row: (text) => page.getByRole('row').filter({hasText: text}),
    dialog: page.getByRole('dialog'),
    async inspect(name) {
      assert.equal(await page.locator('i, .planted').count(), 0, `text became HTML on the page ${name}`);
      await photograph(page, name);
    },
    async logIn(user, password) {
      await page.getByLabel('User', {exact: true}).fill(user);
      await page.getByLabel('Password').fill(password);
      await page.keyboard.press('Enter');
    },
  };
}

export async function visit(url, journey) {
  const browser = await chromium.launch({
    executablePath: shell('command -v chromium').trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  const page = await browser.newPage({viewport: {width: 1280, height: 800}});
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(`it asked for ${request.url()}`));
  page.on('console', (message) => message.text().startsWith('Failed to load resource') || faults.push(message.text()));
  try {
    await page.goto(url);
    await journey(helpersFor(page));
  } catch (error) {
    console.error(faults, await page.locator('body').innerText());
    throw error;
  } finally {
    await browser.close();
  }
  assert.deepEqual(faults, []);
  console.log('done');
}
