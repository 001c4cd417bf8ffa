import { toolResultIds, toolUseIds, type SamplingRequest } from './request';

const MOST_REMEMBERED = 1000;

/**
 * Counts the rounds of one server's tool loops. A loop is known by what its request carries, never by a
 * counter for the server, so loops that run side by side are counted apart.
 */
export class ToolRounds {
  /** The round that each tool use was, for servers that drop earlier rounds from their messages. */
  private readonly roundOf = new Map<string, number>();

  /** How many rounds in a row came before this request. */
  before({ messages }: SamplingRequest): number {
    let shown = 0;
    for (const { role, content } of messages) {
      if (role === 'assistant') shown = toolUseIds(content).length > 0 ? shown + 1 : 0;
    }
    const answered = toolResultIds(messages.findLast(({ role }) => role === 'user')?.content ?? []);
    return answered.reduce((most, id) => Math.max(most, this.roundOf.get(id) ?? 0), shown);
  }

  remember(ids: string[], round: number): void {
    // Some providers number their calls afresh in each answer. Such an id tells nothing about its loop.
    for (const id of ids) this.roundOf.set(id, this.roundOf.has(id) ? 0 : round);
    for (const oldest of this.roundOf.keys()) {
      if (this.roundOf.size <= MOST_REMEMBERED) break;
      this.roundOf.delete(oldest);
    }
  }
}
