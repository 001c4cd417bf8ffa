import { HOST_WORDS } from '#shared/locales/host-words';
import type { Message } from '#shared/message';
import type { Language } from '#shared/language';

/** What the browser is told when it comes back. */
export interface Landing {
  ok: boolean;
  title: Message;
  lines: Message[];
}

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.55 system-ui, sans-serif; }
body { margin: 0; min-height: 100vh; display: grid; place-items: center;
  background: light-dark(#f5f5f7, #141417); color: light-dark(#1b1b20, #ececf1); }
main { box-sizing: border-box; width: min(28rem, 92vw); padding: 2.25rem 2rem 1.5rem; text-align: center;
  overflow-wrap: anywhere; background: light-dark(#fff, #1e1e23); border-radius: 14px;
  border: 1px solid light-dark(#e2e2e8, #303038); }
svg { width: 44px; fill: none; stroke-width: 1.6; stroke-linecap: round; stroke-linejoin: round; }
.ok { stroke: light-dark(#18794e, #4cc38a); }
.failed { stroke: light-dark(#c62a2f, #ff8589); }
h1 { margin: .6rem 0; font-size: 1.25rem; }
p, footer { margin: .4rem 0; color: light-dark(#55555f, #adadb8); }
footer { margin: 1.5rem 0 0; font-size: .8rem; font-weight: 600; letter-spacing: .03em; }`;

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

export function landingPage({ ok, title, lines }: Landing, language: Language): string {
  const text = (message: Message): string => escapeHtml(HOST_WORDS[language](message));
  return `<!doctype html>
<html lang="${language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${text(title)}</title>
<style>${STYLE}</style>
<main>
<svg class="${ok ? 'ok' : 'failed'}" viewBox="0 0 24 24" aria-hidden="true">
<circle cx="12" cy="12" r="10"/><path d="${ok ? 'm8 12.5 2.7 2.7L16 9.5' : 'M12 7.5v5.5m0 3.5v.01'}"/>
</svg>
<h1>${text(title)}</h1>
${lines.map((line) => `<p>${text(line)}</p>`).join('\n')}
<footer>Talaria</footer>
</main>
</html>
`;
}
