import { setFlagsFromString } from 'node:v8';

const LARGE_BYTES = 1024 * 1024;
const QUIET_MS = 1000;

let collection: NodeJS.Timeout | undefined;

/** A bridge does little but copy. V8's optimiser and a growing young heap would cost it 10 MB and gain it nothing. */
export function preferSmallMemory(): void {
  for (const flag of ['--no-opt', '--no-maglev', '--semi-space-growth-factor=1', '--expose-gc'])
    setFlagsFromString(flag);
}

/** An idle process allocates too little to ever collect, so it would keep a large message's memory all day. */
export function releaseAfter(bytes: Buffer): void {
  if (bytes.length < LARGE_BYTES) return;
  collection ??= setTimeout(
    () => void process.getBuiltinModule('node:vm').runInNewContext('gc(); gc()'),
    QUIET_MS,
  ).unref();
  collection.refresh();
}
