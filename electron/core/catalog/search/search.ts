import type { CatalogTool } from '#shared/catalog';
import { isObject } from '#shared/json';
import { keysOf } from '#shared/keys-of';
import { allSchemas, asList } from '../schemas/json-schema';
import { isQuestion, queryTermsOf, synonymsOf, termsOf } from './search-terms';

const FIELD_WEIGHTS = { name: 3, server: 3, summary: 1.5, details: 0.4, choices: 1, parameters: 0.25 };
type ByField<Value> = Record<keyof typeof FIELD_WEIGHTS, Value>;

const LONGEST_FIELD = 2000;
const SYNONYM_WEIGHT = 0.8;
/** BM25's k1 and b: how soon more of a word stops counting, and how much a long field dilutes it. */
const SATURATION = 3;
const DILUTION = 0.6;
const SERVER_SATURATION = 3;
/** For a tool that reads, when the query is a question. */
const QUESTION_BONUS = 0.35;
/** For a tool whose name has no word that the query lacks. */
const WHOLE_NAME_BONUS = 0.4;

const READING = new Set(termsOf('get list read search find retrieve query describe'));
const FIRST_SENTENCE_END = /[.!?]\s|\n\s*\n|。/;

const termsIn = (...texts: unknown[]): string[] =>
  termsOf(
    texts
      .filter((text) => typeof text === 'string')
      .join(' ')
      .slice(0, LONGEST_FIELD),
  );

function fieldsOf({ server, definition }: CatalogTool): ByField<string[]> {
  const description = definition.description?.trim() ?? '';
  const summaryEnd = FIRST_SENTENCE_END.exec(description)?.index ?? description.length;
  const schemas = allSchemas(definition.inputSchema);
  return {
    name: [...new Set(termsIn(definition.name, definition.title, definition.annotations?.title))],
    server: termsIn(server),
    // The first sentence says what it does. The rest is advice and examples, which often name other tools.
    summary: termsIn(description.slice(0, summaryEnd)),
    details: termsIn(description.slice(summaryEnd)),
    // A tool that does several things often names them only in an `enum`.
    choices: termsIn(...schemas.flatMap((schema) => asList(schema.enum)).slice(0, LONGEST_FIELD)),
    parameters: termsIn(
      ...schemas
        .flatMap(({ properties, description: text }) => [
          ...Object.keys(isObject(properties) ? properties : {}),
          text,
        ])
        .slice(0, LONGEST_FIELD),
    ),
  };
}

interface ToolProfile {
  tool: CatalogTool;
  /** The words of its name, without those of its server's name. */
  ownWords: string[];
  isReading: boolean;
}

function profileOf(tool: CatalogTool): ToolProfile {
  const { name, annotations } = tool.definition;
  const serverWords = termsIn(tool.server);
  const ownWords = termsIn(name).filter((word) => !serverWords.includes(word));
  // Most servers do not mark their tools, so the verb in the name counts too.
  const isReading = (annotations?.readOnlyHint ?? ownWords.some((word) => READING.has(word))) === true;
  return { tool, ownWords, isReading };
}

function add<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);

/** Finds tools by what they do: BM25F over each tool's own words, plus how well its server as a whole fits. */
export class ToolSearch {
  /** For each word, how much of it each tool has. */
  private readonly amounts = new Map<string, Map<CatalogTool, number>>();
  private readonly profiles: ToolProfile[];
  private readonly aboutServers = new Map<string, Set<string>>();

  /** `aboutServer` gives what a server says of itself, such as its instructions. */
  constructor(
    private readonly tools: CatalogTool[],
    aboutServer: (name: string) => unknown[] = () => [],
  ) {
    this.profiles = tools.map(profileOf);
    const all = tools.map((tool) => ({ tool, fields: fieldsOf(tool) }));
    for (const field of keysOf(FIELD_WEIGHTS)) {
      const lengths = all.map(({ fields }) => fields[field].length).filter(Boolean);
      const usualLength = sum(lengths) / lengths.length;
      for (const { tool, fields } of all) {
        const weight =
          FIELD_WEIGHTS[field] / (1 - DILUTION + (DILUTION * fields[field].length) / usualLength);
        for (const term of fields[field]) {
          const amounts = this.amounts.get(term) ?? new Map<CatalogTool, number>();
          this.amounts.set(term, amounts);
          add(amounts, tool, weight);
        }
      }
    }
    for (const server of new Set(tools.map((tool) => tool.server)))
      this.aboutServers.set(server, new Set(termsIn(...aboutServer(server))));
  }

  /** Best first. A query that is a tool's name finds that tool before any other. */
  find(query: string, limit: number): CatalogTool[] {
    const ofTools = new Map<CatalogTool, number>();
    const ofServers = new Map<string, number>();
    const terms = new Set(queryTermsOf(query.slice(0, LONGEST_FIELD)));
    for (const term of terms) {
      const scores = this.toolScores(term);
      for (const [tool, score] of scores) add(ofTools, tool, score);
      for (const [server, score] of this.serverScores(term, scores)) add(ofServers, server, score);
    }
    const asks = isQuestion(query);
    const said = new Set([...terms].flatMap((term) => [term, ...synonymsOf(term)]));
    const ranked = this.profiles
      .filter(
        ({ tool }) =>
          ofTools.has(tool) || [...terms].some((term) => this.aboutServers.get(tool.server)?.has(term)),
      )
      .map(({ tool, ownWords, isReading }) => {
        const share = ownWords.filter((word) => said.has(word)).length / (ownWords.length || 1);
        const score =
          (ofTools.get(tool) ?? 0) * (1 + WHOLE_NAME_BONUS * share) + (ofServers.get(tool.server) ?? 0);
        return { tool, score: asks && isReading ? score * (1 + QUESTION_BONUS) : score };
      })
      .sort((a, b) => b.score - a.score);
    const named = this.tools.filter(({ name, definition }) => [name, definition.name].includes(query.trim()));
    return [...new Set([...named, ...ranked.slice(0, limit).map(({ tool }) => tool)])].slice(0, limit);
  }

  /** A word counts once for a tool, however many of its synonyms the tool uses. */
  private toolScores(term: string): Map<CatalogTool, number> {
    const best = new Map<CatalogTool, number>();
    for (const word of new Set([term, ...synonymsOf(term)])) {
      const amounts = this.amounts.get(word) ?? new Map<CatalogTool, number>();
      const having = sum([...amounts.values()].map((amount) => Math.min(amount, 1)));
      // Damped, because a query's rarest words are mostly the user's own names, which match only by chance.
      const rarity = Math.sqrt(Math.log((this.tools.length + 1) / (having + 0.5)));
      const weight = rarity * (word === term ? 1 : SYNONYM_WEIGHT);
      for (const [tool, amount] of amounts)
        best.set(tool, Math.max(best.get(tool) ?? 0, (weight * amount) / (amount + SATURATION)));
    }
    return best;
  }

  /** A word that few servers use lifts all their tools: "get pods" prefers the `get` of the server that knows pods. */
  private serverScores(term: string, toolScores: Map<CatalogTool, number>): [string, number][] {
    const totals = new Map<string, number>();
    for (const [{ server }, score] of toolScores) add(totals, server, score);
    for (const [server, about] of this.aboutServers) if (about.has(term)) add(totals, server, 1);
    const rarity = Math.log(1 + this.aboutServers.size / totals.size);
    return [...totals].map(([server, total]) => [server, (rarity * total) / (total + SERVER_SATURATION)]);
  }
}
