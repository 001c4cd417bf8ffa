import { isWebAddress } from '#core/config/scalars';
import { subjectOf } from './guess-name';

// A README's commands and addresses mostly do something else than start a server over stdio.

const SETUP = [
  /^(sudo )?(npm|pnpm|yarn|bun|pip3?|pipx|uv|uv tool|uv pip|python3? -m pip|brew|go|cargo|apt|apt-get|winget|scoop|dotnet tool) (i|ci|install|add|sync|venv|build|run build|test|tap)( |$)/,
  /^(sudo )?((docker|podman) (pull|build|login|compose up)|git clone|helm|curl|wget|irm|echo|source|mkdir|cp|chmod) /,
  /^(npx|bunx|uvx|uv run) (-y |--yes )?(@smithery\/cli\S* (install|mcp add)|(add-mcp|install-mcp|mcp-add|@modelcontextprotocol\/inspector)(@\S+)?|(fast)?mcp (install|dev))( |$)/,
  /^(claude|codex|gemini|qwen|copilot|opencode|hermes|fastmcp|smithery) (mcp (?!serve)|plugins? |extensions? |install )/,
  // Typed into an agent's prompt.
  /^\/(mcp|plugins?|add-plugin)( |$)/,
];
const INSTALLER_VERB = /^(install|setup|init|configure|login)$/;
const PAGE =
  /^https?:\/\/(www\.)?(github\.com|npmjs\.com|pypi\.org|hub\.docker\.com|smithery\.ai|glama\.ai|img\.shields\.io|marketplace\.visualstudio\.com)\//i;
const NETWORK_MODE =
  /(^| )(--(transport|mode)[ =]|-t |\w*(TRANSPORT|MODE)\w*=)(sse|http|streamable)|(^| )(--sse|--http|\w*(HTTP|SSE)\w*_(SERVER|LOCAL)=true)( |$)/i;

export const isContainer = (word: string): boolean => /(^|[/\\])(docker|podman)(\.exe)?$/.test(word);

/** It installs, builds or configures. */
export const isSetup = (words: string[]): boolean => SETUP.some((pattern) => pattern.test(words.join(' ')));

/** As in `npx some-server setup`, which only the package itself can tell. */
export const mayBeSetup = (words: string[]): boolean =>
  INSTALLER_VERB.test(
    words
      .filter((word) => !word.startsWith('-'))
      .slice(1, 3)
      .at(-1) ?? '',
  );

/** A page about a server, on a site that serves none. */
export const isPage = (url: string): boolean => PAGE.test(url);

/** A sentence, or a line of a program. */
export const isProse = (line: string): boolean =>
  /^\s*(\p{Lu}[\p{Ll}’']*,? [^\s-]+ [^\s-]|\p{Script=Han}|(import|from|const|def) \S+ |\d+\. |[*!]|<(a|img|p|div|details|summary)\b|\[!?\[?\w)/u.test(
    line,
  );

/** Docker gives a container no stdin without `-i`, with `-d`, or with `-t` and no terminal. */
export function containerHasNoStdin(words: string[]): boolean {
  if (!isContainer(words[0] ?? '') || words[1] !== 'run') return false;
  const options = words.slice(0, words.indexOf(subjectOf(words) ?? ''));
  return (
    !words.some((word) => /^(-[dt]*i[dt]*|--interactive(=true)?)$/.test(word)) ||
    options.some((option) => /^(-i?[dt][dit]*|--detach|--tty)$/.test(option))
  );
}

/** `words` may begin with the variables that are set for the command. */
export function listensOnPort(words: string[]): boolean {
  const line = words.join(' ');
  // A bridge names the transport of the address that it connects to.
  if (words.some(isWebAddress) || /\bstdio\b/.test(line)) return false;
  // A database's port comes with its user.
  return (
    NETWORK_MODE.test(line) || (/ --port[ =]/.test(line) && !/ --(user|password|database|db)/.test(line))
  );
}
