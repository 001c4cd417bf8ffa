import type { Refused } from '#shared/edits';
import { isAbout } from '#shared/errors';
import type { NoKeychain } from '#shared/secrets';
import { InvalidEditError } from './invalid-edit';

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
