// `npm run icons`: draws the committed PNGs from app.svg. It needs `rsvg-convert` (Debian: librsvg2-bin).
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './setup/commands.mjs';

const FOLDER = join(import.meta.dirname, 'icons');
const app = readFileSync(join(FOLDER, 'app.svg'), 'utf8');
const wing = /<path id="wing" d="([^"]+)"/.exec(app)?.[1];

/** Each health has its own outline, so that it reads without colour. `mark` is cut out of `shape`. */
const BADGES = {
  ok: { colour: '#22b35e', shape: 'M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1Z', mark: 'M5 8.2 7.2 10.4 11 6' },
  busy: { colour: '#3b9bf5', shape: 'M3 4H13a3 4 0 0 1 0 8H3a3 4 0 0 1 0-8Z', mark: 'M4 8h0M8 8h0M12 8h0' },
  warning: {
    colour: '#f5a623',
    shape: 'M7 1.2Q8-.2 9 1.2L15.8 13Q16.4 15 14.5 15H1.5Q-.4 15 .2 13Z',
    mark: 'M8 5.5V9M8 12.2h0',
  },
  error: {
    colour: '#f0443a',
    shape: 'M3 1H13Q15 1 15 3V13Q15 15 13 15H3Q1 15 1 13V3Q1 1 3 1Z',
    mark: 'M5.2 5.2l5.6 5.6M10.8 5.2l-5.6 5.6',
  },
  off: { colour: '#8b8f9a', shape: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2Z', mark: 'M5.5 8h5' },
};

/** @param {string} body */
const svg = (body) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">${body}</svg>`;
/** @param {string} path @param {string} colour @param {number} width */
const line = (path, colour, width) =>
  `<path d="${path}" fill="none" stroke="${colour}" stroke-width="${width}" stroke-linecap="round" stroke-linejoin="round"/>`;
/** @param {string} id @param {string} body @param {string} hole */
const cut = (id, body, hole) =>
  `<mask id="${id}"><rect width="16" height="16" fill="#fff"/>${hole}</mask><g mask="url(#${id})">${body}</g>`;
/** @param {string} body */
const inCorner = (body) => `<g transform="translate(7.5 7.5) scale(.53)">${body}</g>`;

/** @param {string} name @param {string} source @param {number} size */
function render(name, source, size) {
  const output = join(FOLDER, `${name}.png`);
  run('rsvg-convert', ['--width', String(size), '--output', output], {
    input: source,
    stdio: ['pipe', 2, 2],
  });
}

/** @param {string} name @param {string} body @param {number} size */
function renderForBothDensities(name, body, size) {
  render(`png/${name}`, svg(body), size);
  render(`png/${name}@2x`, svg(body), size * 2);
}

render('app-1024', app, 1024);
render('png/app', app, 256);

// A tray may be light or dark, so the coloured icon brings its own ground. macOS tints a black template itself.
const tile = `<rect x=".5" y=".5" width="14" height="14" rx="3.4" fill="#4f4ddb"/>
  <path d="${wing}" fill="#ffd772" transform="translate(12.4 9) scale(.028)"/>`;
const silhouette = `<path d="${wing}" transform="translate(13.6 9.4) scale(.037)"/>`;

for (const [health, { colour, shape, mark }] of Object.entries(BADGES)) {
  const badge = `<path d="${shape}" fill="${colour}"/>${line(mark, health === 'warning' ? '#000' : '#fff', 2)}`;
  const stencil = cut('mark', `<path d="${shape}"/>`, line(mark, '#000', 2.2));
  const gap = inCorner(`<path d="${shape}"/>${line(shape, '#000', 3)}`);
  // When all is well the icon is bare, so that any badge catches the eye.
  /** @param {string} base @param {string} corner */
  const badged = (base, corner) => (health === 'ok' ? base : cut('gap', base, gap) + inCorner(corner));
  renderForBothDensities(`badge-${health}`, `<g transform="translate(2 2) scale(.75)">${badge}</g>`, 16);
  renderForBothDensities(`tray-${health}`, badged(tile, badge), 24);
  renderForBothDensities(`tray-${health}Template`, badged(silhouette, stencil), 18);
}
