import { randomInt } from 'node:crypto';
import type { LanguageModelMiddleware } from 'ai';
import type { Network } from '#core/base/network';

const MAY_HOLD_ONE = /\d{16}/;
/** An escape, a quote, or a number without its sign. */
const TOKENS = /\\.|"|\d[\d.eE+-]*/g;
const STAND_INS = /1\.\d+e\+300/g;

/**
 * The model library parses and rebuilds all JSON, which rounds an integer past 2^53. Within one request, each such
 * integer goes through the library as a random number that survives this, and is written out again on the other side.
 */
export class StandIns {
  private readonly digitsOf = new Map<string, string>();
  private readonly standInFor = new Map<string, string>();
  private next = randomInt(1e12, 2e12);

  /** OpenAI's APIs give a tool's arguments as JSON within a string, which `over` leaves alone. */
  readonly middleware: LanguageModelMiddleware = {
    specificationVersion: 'v3',
    wrapGenerate: async ({ doGenerate }) => {
      const generated = await doGenerate();
      const content = generated.content.map((part) =>
        part.type === 'tool-call' ? { ...part, input: this.hide(part.input) } : part,
      );
      return { ...generated, content };
    },
  };

  /** `json` need not be well formed: a model may have written it. */
  hide(json: string): string {
    if (!MAY_HOLD_ONE.test(json)) return json;
    let isInString = false;
    return json.replace(TOKENS, (token) => {
      if (token === '"') isInString = !isInString;
      const isLong = !isInString && /^\d+$/.test(token) && !Number.isSafeInteger(Number(token));
      return isLong ? this.standIn(token) : token;
    });
  }

  reveal(text: string): string {
    return this.digitsOf.size === 0
      ? text
      : text.replace(STAND_INS, (found) => this.digitsOf.get(found) ?? found);
  }

  /** A network on which the provider sees and writes only real integers. It does not stream. */
  over(network: Network): Network {
    return {
      ...network,
      fetch: async (url, init) => {
        const body = typeof init?.body === 'string' ? this.reveal(init.body) : init?.body;
        const response = await network.fetch(url, { ...init, body });
        return response.status === 200 ? new Response(this.hide(await response.text()), response) : response;
      },
    };
  }

  private standIn(digits: string): string {
    const standIn = this.standInFor.get(digits) ?? String(Number(`1.${this.next++}e300`));
    this.standInFor.set(digits, standIn);
    this.digitsOf.set(standIn, digits);
    return standIn;
  }
}
