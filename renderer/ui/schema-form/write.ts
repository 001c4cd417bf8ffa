import { isIntegerText } from '#shared/long-integers';
import { isJson } from '../json-text';
import type { FormDraft } from './draft';
import type { Shape } from './shape';

interface Mistake {
  rule:
    | 'required'
    | 'number'
    | 'integer'
    | 'json'
    | 'minimum'
    | 'maximum'
    | 'minLength'
    | 'maxLength'
    | 'minItems'
    | 'maxItems';
  limit?: number | bigint;
}

export interface Written {
  /** Valid JSON even when there are mistakes: text that is no number or no JSON is kept as a string. */
  json: string;
  /** By `pathTo`. */
  mistakes: Map<string, Mistake>;
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export function pathTo(parent: string, step: string | number): string {
  return `${parent}/${JSON.stringify(step)}`;
}

/** Writes a draft as JSON text, without ever turning its numbers into JavaScript's. */
export function writeDraft(top: Shape, whole: FormDraft): Written {
  const mistakes = new Map<string, Mistake>();

  const write = (shape: Shape, draft: FormDraft, path: string, required: boolean): string | undefined => {
    const bound = (
      size: number | bigint,
      [low, least]: [Mistake['rule'], number | bigint],
      [high, most]: [Mistake['rule'], number | bigint],
    ): void => {
      if (size < least) mistakes.set(path, { rule: low, limit: least });
      if (size > most) mistakes.set(path, { rule: high, limit: most });
    };

    if (draft === undefined) {
      if (required) mistakes.set(path, { rule: 'required' });
      return undefined;
    }
    if (draft instanceof Map) {
      const members = (shape.kind === 'object' ? shape.properties() : []).flatMap((part) => {
        const json = write(part.shape, draft.get(part.name), pathTo(path, part.name), part.required);
        return json === undefined ? [] : `${JSON.stringify(part.name)}:${json}`;
      });
      return `{${members.join(',')}}`;
    }
    if (Array.isArray(draft)) {
      if ('minItems' in shape)
        bound(draft.length, ['minItems', shape.minItems], ['maxItems', shape.maxItems]);
      const item = shape.kind === 'list' ? shape.item() : shape;
      return `[${draft.flatMap((part, index) => write(item, part, pathTo(path, index), true) ?? []).join(',')}]`;
    }
    if (shape.kind === 'text') {
      bound(Array.from(draft).length, ['minLength', shape.minLength], ['maxLength', shape.maxLength]);
      return JSON.stringify(draft);
    }

    // People leave out the zero that JSON wants before a point.
    const literal = shape.kind === 'number' ? draft.trim().replace(/(?<=^-?)\./, '0.') : draft.trim();
    if (shape.kind === 'number' ? !JSON_NUMBER.test(literal) : !isJson(literal)) {
      mistakes.set(path, { rule: shape.kind === 'number' ? 'number' : 'json' });
      return JSON.stringify(draft);
    }
    if (shape.kind === 'number') {
      bound(
        isIntegerText(literal) ? BigInt(literal) : Number(literal),
        ['minimum', shape.minimum],
        ['maximum', shape.maximum],
      );
      if (shape.integer && !Number.isInteger(Number(literal))) mistakes.set(path, { rule: 'integer' });
    }
    return literal;
  };

  return { json: write(top, whole, '', false) ?? '{}', mistakes };
}
