import { create } from 'zustand';
import { applyAskEvent, DEFAULT_ASK_ROUNDS, type AskEntry, type AskEvent } from '#shared/ask';
import { say, type Message, type PhraseValues } from '#shared/message';
import { parseServerId } from '#shared/server-id';
import { client } from '../../stores/client';
import { Kept } from '../../stores/kept';
import { sentenceOf, type TextKey } from '../../stores/language';
import type { Tone } from '../../ui/tone';

export const COMMANDS = ['/tools', '/reload-mcp'] as const;

/** How an exchange ended, where that needs saying. */
interface Note {
  tone: Tone;
  text: TextKey | Message;
  values?: PhraseValues;
  tools?: string[];
}

/** One prompt and all that came of it. */
export interface AskTurn {
  id: number;
  prompt: string;
  entries: AskEntry[];
  note: Note | null;
}

interface Conversation {
  exchanges: AskTurn[];
  running: AbortController | null;
  /** The one server whose tools are offered, or `''` for all. */
  server: string;
}

/** Outside the page, so that an answer carries on while the user looks at another one. */
export const useConversation = create<Conversation>(() => ({
  exchanges: [],
  running: null,
  server: '',
}));

export const PROMPT = new Kept('', (text) => (text.trim() ? (t) => t('ask:unsent') : undefined));

let lastId = 0;

function changeLast(change: (last: AskTurn) => Partial<AskTurn>): void {
  useConversation.setState(({ exchanges }) => {
    const last = exchanges.at(-1);
    return last ? { exchanges: exchanges.with(-1, { ...last, ...change(last) }) } : {};
  });
}

/** Whose tools are offered: one server's or all, as a project sees them. */
interface Offer {
  server?: string;
  folder?: string;
}

async function runCommand(command: string, offer: Offer, signal: AbortSignal): Promise<Note> {
  if (command === '/reload-mcp') {
    const { problems } = await client.call('config.reload', {}, { signal });
    const error = problems.find(({ severity }) => severity === 'error');
    if (error) return { tone: 'danger', text: error };
  } else if (command !== '/tools') return { tone: 'warning', text: 'ask:unknownCommand' };
  await client.call('catalog.complete', offer, { signal });
  const all = await client.call('catalog.list', offer, { signal });
  const tools = all.filter(({ withheld }) => !withheld).map(({ name }) => name);
  const values = { count: tools.length };
  return command === '/tools'
    ? { tone: 'neutral', text: 'ask:tools', values, tools }
    : { tone: 'success', text: 'ask:reloaded', values };
}

async function runPrompt(
  prompt: string,
  earlier: AskTurn[],
  offer: Offer,
  signal: AbortSignal,
): Promise<Note | null> {
  // Commands are left out, and so is a prompt that got no answer, which the user will ask again.
  const history = earlier
    .filter(({ entries }) => entries.length > 0)
    .flatMap(({ prompt: text, entries }): AskEntry[] => [{ type: 'user', text }, ...entries]);
  const onProgress = (event: AskEvent): void =>
    changeLast(({ entries }) => ({ entries: applyAskEvent(entries, event) }));
  await client.call('catalog.complete', offer, { signal });
  const { server, folder } = offer;
  const servers = server === undefined ? undefined : [parseServerId(server).name];
  const { end, offered } = await client.call(
    'ask.send',
    { prompt, history, servers, folder },
    { signal, onProgress },
  );
  if (end !== 'done')
    return { tone: 'warning', text: say(`sampling:askEnded.${end}`, { count: DEFAULT_ASK_ROUNDS }) };
  if (offered.count === offered.of) return null;
  return { tone: 'neutral', text: say('sampling:askNarrowed', { offered: offered.count, of: offered.of }) };
}

export async function send(prompt: string, offer: Offer): Promise<void> {
  const { exchanges } = useConversation.getState();
  const running = new AbortController();
  const { signal } = running;
  useConversation.setState({
    running,
    exchanges: [...exchanges, { id: ++lastId, prompt, entries: [], note: null }],
  });
  const work = /^\/[\w-]+$/.test(prompt)
    ? runCommand(prompt, offer, signal)
    : runPrompt(prompt, exchanges, offer, signal);
  const note = await work.catch((error: unknown): Note =>
    signal.aborted ? { tone: 'neutral', text: 'ask:stopped' } : { tone: 'danger', text: sentenceOf(error) },
  );
  changeLast(() => ({ note }));
  if (note?.tone === 'danger' && PROMPT.get() === '') PROMPT.set(prompt);
  useConversation.setState({ running: null });
}
