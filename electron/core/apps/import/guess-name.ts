const RUNNER =
  /^(npx|npm|pnpm|yarn|bunx?|deno|node|uvx?|pipx|python[\d.]*|py|docker|podman|java|go|dotnet|cmd|run|dlx|exec|x|mcp-remote(@.*)?)(\.exe|\.cmd)?$/i;
const OPTION_WITH_VALUE =
  /^(-[evpwu]|--(env|env-file|volume|mount|name|network|publish|user|workdir|platform|entrypoint|pull|python|from|with|package|spec|directory|project|index|index-url|registry))$/;
const SAYS_NOTHING =
  /^(mcp|server|servers|index|main|cli|app|src|dist|build|bin|www|api|modelcontextprotocol)?$/i;

/** The address, package, image or script that a command line is about. */
export function subjectOf(words: string[]): string | undefined {
  return words.find(
    (word, index) =>
      !word.startsWith('-') &&
      !['cmd /c', 'uv tool'].includes(`${words[index - 1] ?? ''} ${word}`) &&
      !RUNNER.test(word.replace(/^.*[/\\]/, '')) &&
      !OPTION_WITH_VALUE.test(words[index - 1] ?? ''),
  );
}

/** A name for a server that came without one, from its address or its command line. */
export function guessName(words: string[]): string {
  const subject = subjectOf(words);
  const parts = subject && /^https?:/i.test(subject) ? partsOfUrl(subject) : partsOfPackage(subject ?? '');
  const names = parts.map((part) =>
    part
      .split(/[^\p{L}\p{N}]+/u)
      .filter((word) => !SAYS_NOTHING.test(word))
      .join('-'),
  );
  return names.findLast(Boolean) ?? 'server';
}

function partsOfUrl(url: string): string[] {
  const host = URL.canParse(url) ? new URL(url).hostname : '';
  if (!/[a-z].*\./i.test(host)) return ['local'];
  return host.replace(/(\.(com?|org|net))?\.[^.]+$/, '').split('.');
}

function partsOfPackage(name: string): string[] {
  return name
    .replace(/(?<=..)(@|==|\[|:)[^/\\]*$/, '')
    .replace(/\.([cm]?[jt]s|py|jar|sh|exe|cmd|git)$/, '')
    .split(/[/\\]/);
}
