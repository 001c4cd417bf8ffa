#!/usr/bin/env node
import { bridgeOptions } from './bridge/options';

// A reader that stops early, such as `head`, is no error.
process.stdout.on('error', () => process.exit());

// Every agent keeps a bridge running all day, so it loads nothing that the other commands need.
const bridge = bridgeOptions(process.argv.slice(2));
const running = bridge
  ? import('./bridge/run').then(({ runBridge }) => runBridge(bridge))
  : import('./program').then(({ run }) => run(process.argv));
// Writes to a pipe finish later, and exiting at once would cut them off.
void running.then((status) => process.stdout.write('', () => process.exit(status)));
