import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { closest, distance } from 'fastest-levenshtein';
import type { Failure } from '#shared/failure';
import { description, version } from '../../package.json';
import { describeFailure, warn } from './output';

/** The options that every command takes, before or after its name. */
// An interface would lack the index signature that commander asks for.
export type Common = { config?: string; json?: true };

export type Program = Command<[], Common>;

export function createProgram(): Program {
  return new Command('talaria')
    .description(description)
    .version(version)
    .option('--config <file>', 'use this config file', (file) => resolve(file))
    .option('--json', 'print JSON alone on stdout')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535; 0 picks a free port.');
}

/** Marks the command as failed: the thing it was asked about did not work. */
export function fail(): void {
  process.exitCode = 1;
}

/** Says why a server failed, and fails the command. */
export function failWith(server: string, failure: Failure): void {
  warn(`${server}: ${describeFailure(failure)}`);
  fail();
}

const MOST_SLIPS = 2;
const MOST_SUGGESTIONS = 3;

/** A sentence to add to an error: the names that end in what was typed, else the nearest. Empty if none is near. */
export function didYouMean(typed: string, names: string[]): string {
  if (names.length === 0 || names.includes(typed)) return '';
  const completed = names.filter((name) => name.endsWith(`_${typed}`)).slice(0, MOST_SUGGESTIONS);
  const nearest = [closest(typed, names)].filter((name) => distance(typed, name) <= MOST_SLIPS);
  const meant = completed.length > 0 ? completed : nearest;
  return meant.length > 0 ? ` Did you mean ${meant.join(' or ')}?` : '';
}
