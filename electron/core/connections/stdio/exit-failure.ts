import { failure, type Failure } from '#shared/failure';
import { say } from '#shared/message';
import type { Exit } from '../launcher';

// How npx, pnpm, bunx, uvx and pipx say that a package or a version does not exist.
const MISSING_PACKAGE = [
  /npm (?:error|ERR!) 404\s+(?:The requested resource )?'([^']+?)(?:@\*)?' (?:is not in|could not be found)/,
  /No matching version found for (\S+?)\.?(?:\s|$)/,
  /ERR_PNPM_FETCH_404\S*\s+GET \S+\/([^\s/]+): Not Found/,
  /error: GET \S+\/([^\s/]+) - 404/,
  /Because (\S+) was not found in the package registry/,
  /Because there is no version of (\S+)/,
  /No matching distribution found for (\S+)/,
];

// How uvx says that it got no answer from a package's page in an index.
const UNREACHED_PACKAGE = /Failed to fetch: `\S+\/([^\s/]+)\/`/;

export function missingPackage(stderr: string[]): string | undefined {
  // uv wraps its sentences at the terminal's width.
  const text = stderr.join(' ').replace(/\s+/g, ' ');
  return MISSING_PACKAGE.map((pattern) => pattern.exec(text)?.[1])
    .find((name) => name !== undefined)
    ?.replace(/%2f/i, '/');
}

/** uv could not satisfy a requirement, of the package itself or of one that it depends on. */
export const foundNoSolution = (stderr: string[]): boolean => stderr.join(' ').includes('No solution found');

/** A server that has answered was installed, so what it says of packages is about others. */
export function exitFailure(exit: Exit, stderr: string[], hasAnswered: boolean): Failure {
  const { code, signal } = exit;
  if (exit.failure) return exit.failure;
  if (signal) return failure('killed', { signal }, stderr);
  const name = hasAnswered ? undefined : missingPackage(stderr);
  if (name) return failure('package-not-found', { name }, stderr);
  const unreached = hasAnswered ? undefined : UNREACHED_PACKAGE.exec(stderr.join(' '))?.[1];
  if (unreached) return failure('registry-unreachable', { name: unreached }, stderr);
  const exited = failure('exited', { code: code ?? 0 }, stderr);
  return stderr.length > 0 ? exited : { ...exited, nextStep: say('failures:exited.silent') };
}
