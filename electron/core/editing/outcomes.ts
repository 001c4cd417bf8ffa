import type { Refused } from '#shared/edits';
import { isAbout, TalariaError } from '#shared/errors';
import type { NoKeychain } from '#shared/secrets';
import type { Problem } from '#shared/config';
import { say } from '#shared/message';

/** An edit that would put errors in the file. A form shows each problem beside the field it names. */
export class InvalidEditError extends TalariaError {
  constructor(readonly problems: [Problem, ...Problem[]]) {
    const [reason] = problems;
    const { server, key, line } = reason;
    const name = [server, key].filter((part) => part !== null).join('.');
    super(
      'invalid',
      name ? say('editing:invalid', { key: name, reason }) : say('editing:invalidLine', { line, reason }),
    );
  }
}

/** An invalid value is an answer, so that a form can show each problem beside its field. */
export async function orRefused<Result>(work: Promise<Result>): Promise<Result | Refused> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof InvalidEditError)) throw error;
    const { message, phrase, problems } = error;
    return { kind: 'refused', reason: { message, phrase }, problems };
  }
}

/** A keychain that cannot be used is an answer, because the user then has a choice to make. */
export async function orNoKeychain<Result>(work: Promise<Result>): Promise<Result | NoKeychain> {
  try {
    return await work;
  } catch (error) {
    if (!isAbout('keychain', error) || error.code !== 'unavailable') throw error;
    return { kind: 'no-keychain', reason: { message: error.message, phrase: error.phrase } };
  }
}
