/**
 * Usage: node browser.js CHROMIUM PAGE. Loads PAGE.js and PAGE.css, then answers each line of JSON
 * on its input, {call, parameters, picture}, with the result of calling that function of the page.
 */
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

type Functions = Record<string, (...parameters: unknown[]) => unknown>;

const [executablePath, bundle] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1200, height: 200 } });
page.on('pageerror', (error) => {
  throw error;
});
// Grafana's libraries need an origin, for their storage. No request leaves the browser.
await page.route('**', (route) =>
  route.fulfill({ contentType: 'text/html', body: '<!doctype html>' }),
);
await page.goto('http://localhost/');
await page.addStyleTag({ path: `${bundle}.css` });
await page.addStyleTag({ content: '* { box-sizing: border-box } button { color: inherit }' });
await page.addScriptTag({ path: `${bundle}.js` });

for await (const line of createInterface(process.stdin)) {
  const { call, parameters, picture } = JSON.parse(line);
  const result = await page.evaluate(
    ([name, values]) => (window as unknown as Functions)[name](...values),
    [call, parameters],
  );
  if (picture) {
    // Canvases are painted some frames after their size is known.
    await page.waitForTimeout(1500);
    await page.screenshot({ path: picture, fullPage: true });
  }
  console.log(JSON.stringify(result));
}
await browser.close();
