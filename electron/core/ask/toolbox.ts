import { randomUUID } from 'node:crypto';
import { jsonSchema, type ToolModelMessage, type ToolResultPart, type ToolSet } from 'ai';
import type { AskEvent, AskSummary, ToolEntry } from '#shared/ask';
import { messageOf } from '#shared/errors';
import { say } from '#shared/message';
import { toolError } from '#core/calls/call';
import type { CallPath } from '#core/call-path/call-path';
import { repairSchema } from '#core/catalog/schemas/repair';
import { ToolSearch } from '#core/catalog/search/search';
import { EMPTY_PAYLOAD } from '#core/base/payload';
import type { EntitledCaller } from '#core/call-path/access';
import { parseArguments, resultForModel } from './history';

export type WantedCall = Pick<ToolEntry, 'id' | 'name' | 'argumentsJson'>;
type ToolResult = NonNullable<ToolEntry['result']>;

/** OpenAI rejects a request with more. */
const MOST_TOOLS = 128;

function failed(text: string, ms = 0): ToolResult {
  return { json: JSON.stringify(toolError(text)), outcome: 'error', ms };
}

/** The catalog as one conversation sees it. Its calls take the same guarded path as any agent's. */
export class Toolbox {
  constructor(
    private readonly services: { caller: EntitledCaller; calls: CallPath },
    private readonly report: (event: AskEvent) => void,
    private readonly signal: AbortSignal,
  ) {}

  /** The tools as they are now, since a call may have changed them. Of too many, those that fit `topic` best. */
  offer(topic: string): { tools: ToolSet; offered: AskSummary['offered'] } {
    const access = this.services.caller.access();
    const all = access.tools();
    const about = (server: string): unknown[] => access.reach.about(server);
    const fitting = all.length > MOST_TOOLS ? new ToolSearch(all, about).find(topic, MOST_TOOLS) : [];
    const chosen = [...new Set([...fitting, ...all])].slice(0, MOST_TOOLS);
    const tools = Object.fromEntries(
      chosen.map(({ name, definition: { description, title, inputSchema } }) => [
        name,
        { description: description ?? title, inputSchema: jsonSchema(repairSchema(inputSchema)) },
      ]),
    );
    return { tools, offered: { count: chosen.length, of: all.length } };
  }

  /** One after the other, since a model that writes a file and reads it back means that order. */
  async run(wanted: WantedCall[]): Promise<ToolModelMessage> {
    const content: ToolResultPart[] = [];
    for (const call of wanted) {
      this.signal.throwIfAborted();
      // Some providers use the same ids in every answer.
      const entry: ToolEntry = { ...call, type: 'tool', id: randomUUID(), result: null };
      this.report(entry);
      const result = await this.call(call);
      this.report({ ...entry, result });
      content.push({
        type: 'tool-result',
        toolCallId: call.id,
        toolName: call.name,
        output: { type: result.outcome === 'ok' ? 'text' : 'error-text', value: resultForModel(result.json) },
      });
    }
    return { role: 'tool', content };
  }

  /** What goes wrong is the call's result, so that the model can put it right. */
  private async call({ name, argumentsJson }: WantedCall): Promise<ToolResult> {
    const values = parseArguments(argumentsJson);
    if (!values) return failed(say('sampling:badArguments', { tool: name }).message);
    const {
      services: { caller, calls },
      signal,
    } = this;
    try {
      const params = EMPTY_PAYLOAD.with({ arguments: values });
      const { answer, outcome, ms } = await calls.callTool(caller, name, params, { signal });
      if (answer.error) return failed(String(answer.error.value.message), ms);
      return { json: answer.result.text, outcome, ms };
    } catch (error) {
      return failed(messageOf(error));
    }
  }
}
