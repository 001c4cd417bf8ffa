#!/usr/bin/env node
// A reader that stops early, such as `head`, is no error.
process.stdout.on('error', () => process.exit());

const { run } = await import('./program');
const status = await run(process.argv);
// Writes to a pipe finish later, and exiting at once would cut them off.
process.stdout.write('', () => process.exit(status));

export {};
