/** What the palette searches. */
export interface Findable {
  label: string;
  /** The label in two parts, where it names a server: its own words, and the name. */
  parts?: { words: string; name: string };
  /** Searched in place of the label. A match comes after every other kind. */
  keywords?: string;
}

/** A shorter word must start a word of a name, or "on" would find "notion". */
const SHORTEST_INSIDE = 3;
/** Chinese is written without spaces, also next to a name. */
const WORDS = /\p{sc=Han}+|[^\s\p{sc=Han}]+/gu;

const isInWord = (character = ''): boolean => /[a-z\d]/.test(character);

function startOf(word: string, text: string): number {
  let at = text.indexOf(word);
  while (at > 0 && isInWord(word[0]) && isInWord(text[at - 1])) at = text.indexOf(word, at + 1);
  return at;
}

/**
 * How well the typed words fit, or 0. Each uses up the text that it matches, so that a server's name cannot
 * also stand in for the verb: "turn off office" never finds "Turn office on".
 */
function scoreOf(typed: string[], { label, parts, keywords }: Findable): number {
  const left = {
    words: parts?.words.toLowerCase() ?? '',
    name: (parts?.name ?? keywords ?? label).toLowerCase(),
  };
  let score = 1;
  for (const word of typed) {
    const part = startOf(word, left.words) >= 0 ? 'words' : 'name';
    const text = left[part];
    const start = startOf(word, text);
    const at = start < 0 && word.length >= SHORTEST_INSIDE ? text.indexOf(word) : start;
    if (at < 0) return 0;
    const end = at + word.length;
    if (at === start && !isInWord(text[end])) score += part === 'words' ? 2 : 1;
    left[part] = `${text.slice(0, at)}\n${text.slice(end)}`;
  }
  return score;
}

/** The commands that hold every word of `query`, best first. Equals keep their order. */
export function findCommands<Command extends Findable>(commands: Command[], query: string): Command[] {
  const whole = query.trim().toLowerCase();
  const typed = [...(whole.match(WORDS) ?? [])].sort((a, b) => b.length - a.length);
  return commands
    .map((command) => ({
      command,
      score: scoreOf(typed, command),
      isLast: Number(command.keywords !== undefined),
      isExact: Number(command.label.toLowerCase() === whole),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => a.isLast - b.isLast || b.isExact - a.isExact || b.score - a.score)
    .map(({ command }) => command);
}
