// Measures Talaria beside its peers and judges each target as a ratio within this run. Linux only.
// Usage: npm run bench -- [PART…] [--rounds N]. Exits 1 if a target is missed. See docs/performance.md.
import { parseArgs } from 'node:util';
import { prepareProject } from '../../build/setup/project.mjs';
import { installPeers } from './gateways/contenders.mjs';
import { bridge } from './parts/bridge.mjs';
import { calls } from './parts/calls.mjs';
import { catalog } from './parts/catalog.mjs';
import { desktop } from './parts/desktop.mjs';
import { edits } from './parts/edits.mjs';
import { growth } from './parts/growth.mjs';
import { registry } from './parts/registry.mjs';
import { sandbox } from './parts/sandbox.mjs';
import { sessions } from './parts/sessions.mjs';
import { starts } from './parts/starts.mjs';
import { traffic } from './parts/traffic.mjs';
import { rounded } from './support/statistics.mjs';

const PARTS = {
  calls,
  traffic,
  catalog,
  growth,
  edits,
  registry,
  bridge,
  starts,
  sessions,
  sandbox,
  desktop,
};

const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string', default: '3' } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
const chosen = positionals.length > 0 ? positionals.map((name) => PARTS[name]) : Object.values(PARTS);
if (chosen.includes(undefined) || !(rounds >= 1)) {
  console.error(`Usage: npm run bench -- [${Object.keys(PARTS).join('|')}]… [--rounds N]`);
  process.exit(2);
}

const shown = (value) => (value === undefined ? '' : Number.isFinite(value) ? rounded(value) : 'no answer');
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

/**
 * Prints a part's table as Markdown, and answers whether each of its targets was met. A row's ratio is to the case
 * `against` or to `base`, after taking the figure of the case `fixed` from both.
 */
function report({ title, rows, subject = 'talaria' }, all) {
  const header = [title, ...Object.keys(all), 'Ratio', 'Target'];
  console.log();
  printRow(header);
  printRow(header.map(() => '---'));
  return Object.entries(rows).flatMap(([figure, { label, against, base, fixed, atMost, atLeast }]) => {
    const shared = fixed ? all[fixed][figure] : 0;
    const ratio = (all[subject][figure] - shared) / ((base ? base(all) : all[against][figure]) - shared);
    const cells = [label, ...Object.values(all).map((figures) => shown(figures[figure])), shown(ratio)];
    if (!atLeast && !atMost) {
      printRow([...cells, 'none']);
      return [];
    }
    const isMet = atLeast ? ratio >= atLeast : ratio <= atMost;
    printRow([
      ...cells,
      `${atLeast ? `≥ ${atLeast}` : `≤ ${rounded(atMost)}`}× ${against}${isMet ? '' : ': **missed**'}`,
    ]);
    return isMet;
  });
}

prepareProject();
if (chosen.some(({ needsPeers }) => needsPeers)) installPeers();
const verdicts = [];
for (const part of chosen) verdicts.push(...report(part, await part.measure(rounds)));
const missed = verdicts.filter((isMet) => !isMet).length;
console.log(`\n${verdicts.length - missed} targets met, ${missed} missed`);
process.exitCode = missed > 0 ? 1 : 0;
