import { TalariaError } from '#shared/errors';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { EntryPreview } from '#shared/registry';
import { variableFor } from '#shared/variable-names';
import { fill } from './install/fill';
import { quoted } from './install/recipe';
import { readServerJson } from './install/server-json';
import { shortNameOf, waysOf } from './install/ways';

/** Only a web address, and in the form that shows where it really leads. */
function repositoryOf({ repository }: JsonObject): string | null {
  const url = isObject(repository) && typeof repository.url === 'string' ? URL.parse(repository.url) : null;
  return url && /^https?:$/.test(url.protocol) ? (url.origin + url.pathname).slice(0, 300) : null;
}

function bestWayOf(json: JsonObject): EntryPreview['way'] {
  const server = readServerJson(json);
  const ways = waysOf(server);
  const [best] = ways;
  if (!best) return { refusal: say('serverJson:refused.nothing', { name: quoted(server.name) }) };
  if (best.refusal) return { refusal: best.refusal };
  const { entry } = fill(best, {}, (label) => variableFor(shortNameOf(server), label));
  const others = ways.filter(({ kind, refusal }) => !refusal && kind !== best.kind).map(({ kind }) => kind);
  return { entry, fields: best.fields, cautions: best.cautions, otherKinds: [...new Set(others)] };
}

/** What an install would begin with, before any answer is given. It looks at nothing on the machine. */
export function previewOf(server: JsonObject): EntryPreview {
  const repository = repositoryOf(server);
  try {
    return { repository, way: bestWayOf(server) };
  } catch (error) {
    if (!(error instanceof TalariaError)) throw error;
    return { repository, way: { refusal: { message: error.message, phrase: error.phrase } } };
  }
}
