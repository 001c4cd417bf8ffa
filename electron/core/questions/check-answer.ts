import { runInNewContext } from 'node:vm';
import { z } from 'zod';
import { isList, isObject, type JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { FieldProblem } from '#shared/questions';
import { propertiesOf } from '../catalog/json-schema';

/** A server's `pattern` can take years over a short text, and only a script can be interrupted. */
const CHECK_MS = 250;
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
  let issue: z.core.$ZodIssue | undefined;
  const check = (): void => {
    // The default registry would keep every schema that has an `id` for good.
    issue = z.fromJSONSchema(schema, { registry: z.registry() }).safeParse(value).error?.issues[0];
  };
  try {
    runInNewContext('check()', { check }, { timeout: CHECK_MS });
  } catch {
    // A schema that cannot be applied must not leave the user unable to answer. The server has the last word.
  }
  return issue && describe(issue);
}

/** What keeps `content` from fitting the schema of a server's form: at most one problem for each field. */
export function checkAnswer(schema: JsonObject, content: JsonObject): FieldProblem[] {
  const fields = new Map(Object.entries(propertiesOf(schema)));
  const required = isList(schema.required) ? schema.required : [];
  const given = new Map(Object.entries(content));
  return [...new Set([...fields.keys(), ...given.keys()])].flatMap((field) => {
    const wanted = fields.get(field);
    let problem: Message | undefined;
    if (!given.has(field)) problem = required.includes(field) ? say('sampling:field.required') : undefined;
    else if (wanted === undefined) problem = say('sampling:field.unknown');
    else if (isObject(wanted)) problem = checkField(wanted, given.get(field));
    return problem ? [{ field, ...problem }] : [];
  });
}
