import MiniSearch from 'minisearch';
import type { CatalogTool } from '#shared/catalog';
import { isObject } from '#shared/json';
import { allSchemas, asList } from '../schemas/json-schema';
import { queryTermsOf, synonymsOf, termsOf } from './search-terms';

const FIELD_WEIGHTS = { name: 3, server: 2, description: 1, choices: 1, parameters: 0.4 };
const SYNONYM_WEIGHT = 0.5;
const LONGEST_FIELD = 2000;

function parametersOf({ definition: { inputSchema } }: CatalogTool): string {
  return Object.entries(isObject(inputSchema.properties) ? inputSchema.properties : {})
    .map(
      ([name, schema]) =>
        `${name} ${isObject(schema) && typeof schema.description === 'string' ? schema.description : ''}`,
    )
    .join(' ');
}

/** A tool that does several things often names them only in an `enum`. */
function choicesOf({ definition }: CatalogTool): string {
  return allSchemas(definition.inputSchema)
    .flatMap((schema) => asList(schema.enum))
    .filter((choice) => typeof choice === 'string')
    .join(' ');
}

/** Finds tools by what they do, with BM25 over their names, descriptions and parameters. */
export class ToolSearch {
  private readonly index = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: (text) => termsOf(text.slice(0, LONGEST_FIELD)),
  });

  constructor(private readonly tools: CatalogTool[]) {
    this.index.addAll(
      tools.map((tool, id) => ({
        id,
        name: `${tool.definition.name} ${tool.definition.title ?? ''}`,
        server: tool.server,
        description: tool.definition.description ?? '',
        choices: choicesOf(tool),
        parameters: parametersOf(tool),
      })),
    );
  }

  /** Best first. A query that is a tool's name finds that tool before any other. */
  find(query: string, limit: number): CatalogTool[] {
    const totals = new Map<number, { sum: number; words: number }>();
    for (const term of new Set(queryTermsOf(query.slice(0, LONGEST_FIELD)))) {
      for (const [id, score] of this.scoresOf(term)) {
        const { sum = 0, words = 0 } = totals.get(id) ?? {};
        totals.set(id, { sum: sum + score, words: words + 1 });
      }
    }
    // A tool that matches more of the words beats one that matches a single word strongly.
    const ranked = [...totals].sort(([, a], [, b]) => b.sum * b.words - a.sum * a.words);
    const named = this.tools.filter(({ name, definition }) => [name, definition.name].includes(query.trim()));
    const found = ranked.slice(0, limit).flatMap(([id]) => this.tools[id] ?? []);
    return [...new Set([...named, ...found])].slice(0, limit);
  }

  /** A word counts once for a tool, however many of its synonyms the tool uses. */
  private scoresOf(term: string): Map<number, number> {
    const best = new Map<number, number>();
    for (const word of new Set([term, ...synonymsOf(term)])) {
      const weight = word === term ? 1 : SYNONYM_WEIGHT;
      for (const { id, score } of this.index.search(word, { tokenize: () => [word], boost: FIELD_WEIGHTS })) {
        best.set(Number(id), Math.max(best.get(Number(id)) ?? 0, score * weight));
      }
    }
    return best;
  }
}
