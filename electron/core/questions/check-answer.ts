import { runInNewContext } from 'node:vm';
import { z } from 'zod';
import { isList, isObject, type JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { FieldProblem } from '#shared/questions';
import { propertiesOf } from '#core/catalog/schemas/json-schema';

/** A server's `pattern` can take years over a short text, and only a script can be interrupted. */
const CHECK_MS = 500;
const MEASURES = ['string', 'array'] as const;
const FORMATS = ['email', 'url', 'date', 'datetime'] as const;

function describe(issue: z.core.$ZodIssue): Message {
  switch (issue.code) {
    case 'too_small':
    case 'too_big': {
      const measure = MEASURES.find((origin) => origin === issue.origin) ?? 'number';
      const limit = Number(issue.code === 'too_small' ? issue.minimum : issue.maximum);
      return say(`sampling:field.${issue.code}.${measure}`, { limit });
    }
    case 'invalid_format':
      return say(`sampling:field.${FORMATS.find((format) => format === issue.format) ?? 'pattern'}`);
    case 'invalid_value':
    case 'invalid_union':
      return say('sampling:field.choice');
    case 'invalid_type':
      return say(issue.expected === 'int' ? 'sampling:field.whole' : 'sampling:field.type');
    default:
      return say('sampling:field.type');
  }
}

function checkField(schema: JsonObject, value: unknown): Message | undefined {
  // To zod, an integer past 2^53 is none.
  const wanted =
    schema.type === 'integer' && Number.isInteger(value) ? { ...schema, type: 'number' } : schema;
  try {
    // The default registry would keep every schema that has an `id` for good.
    const issue = z.fromJSONSchema(wanted, { registry: z.registry() }).safeParse(value).error?.issues[0];
    return issue && describe(issue);
  } catch {
    // A schema that cannot be applied must not leave the user unable to answer. The server has the last word.
    return undefined;
  }
}

/** Checks as much as fits in one time limit, however many fields there are. Patterns wait until the rest is done. */
function checkValues(fields: Map<string, unknown>, given: Map<string, unknown>): Map<string, Message> {
  const problems = new Map<string, Message>();
  const check = (): void => {
    for (const leftOut of [{ pattern: undefined }, {}]) {
      for (const [field, value] of given) {
        const wanted = fields.get(field);
        const problem =
          !problems.has(field) && isObject(wanted) && checkField({ ...wanted, ...leftOut }, value);
        if (problem) problems.set(field, problem);
      }
    }
  };
  try {
    runInNewContext('check()', { check }, { timeout: CHECK_MS });
  } catch {
    // Time is up, and what was found so far stands.
  }
  return problems;
}

/** What keeps `content` from fitting the schema of a server's form: at most one problem for each field. */
export function checkAnswer(schema: JsonObject, content: JsonObject): FieldProblem[] {
  const fields = new Map(Object.entries(propertiesOf(schema)));
  const required = isList(schema.required) ? schema.required : [];
  const given = new Map(Object.entries(content));
  const misfits = checkValues(fields, given);
  return [...new Set([...fields.keys(), ...given.keys()])].flatMap((field) => {
    let problem: Message | undefined;
    if (!given.has(field)) problem = required.includes(field) ? say('sampling:field.required') : undefined;
    else problem = fields.has(field) ? misfits.get(field) : say('sampling:field.unknown');
    return problem ? [{ field, ...problem }] : [];
  });
}
