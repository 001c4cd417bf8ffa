import { existsSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { app, protocol, session, type WebContents } from 'electron';

const SCHEME = 'talaria';
export const PANEL_ORIGIN = `${SCHEME}://panel`;
const PANEL_FILES = join(import.meta.dirname, '../renderer');
const MEDIA_TYPES = new Map([
  ['.html', 'text/html'],
  ['.js', 'text/javascript'],
  ['.css', 'text/css'],
]);

const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // The editor and the dialogs insert style elements. With no remote source allowed, a style can leak nothing.
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self' data:",
  "img-src 'self' data: blob:",
  'media-src data: blob:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** What has to be settled before Electron is ready. */
export function prepareChromium({ codeCache }: { codeCache: boolean }): void {
  // The panel has an origin of its own, because a `file:` page may load any other file.
  const privileges = { standard: true, secure: true, codeCache };
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges }]);
  // The host reaches the network through Node. Chromium has no business there, so no name resolves for it.
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
  app.commandLine.appendSwitch('no-proxy-server');
  // With no graphics device, as on a virtual display, Chromium can retry one for ever behind a blank window.
  if (process.platform === 'linux' && !existsSync('/dev/dri')) app.disableHardwareAcceleration();
}

/** Keeps a page where it is. Links open in the browser, through `desktop.openLink`. */
export function confine(contents: WebContents): void {
  contents.on('will-frame-navigate', (event) => {
    // Loading the same address again is how the page recovers from an error.
    if (event.url !== contents.getURL()) event.preventDefault();
  });
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
}

/** Serves the panel's files, and denies the page every permission, download and network request. */
export function securePanelSession(): void {
  const panel = session.defaultSession;
  panel.protocol.handle(SCHEME, servePanelFile);
  panel.setPermissionCheckHandler(() => false);
  panel.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  panel.on('will-download', (event) => event.preventDefault());
  panel.webRequest.onBeforeRequest({ urls: ['*://*/*', 'ws://*/*', 'wss://*/*'] }, (_request, answer) =>
    answer({ cancel: true }),
  );
  // Chromium downloads a dictionary for each language, even with the checker off.
  panel.setSpellCheckerEnabled(false);
  panel.setSpellCheckerLanguages([]);
}

/** Resolves when a page has been sent its stylesheet, the last thing that it asks for before it can run. */
export function pageServed(): Promise<void> {
  return new Promise((resolve) => {
    session.defaultSession.webRequest.onCompleted({ urls: [`${PANEL_ORIGIN}/*.css`] }, () => resolve());
  });
}

function servePanelFile(request: Request): Response {
  // Parsing resolves every `..`, so the path cannot leave the folder.
  const path = join(PANEL_FILES, new URL(request.url).pathname);
  const type = MEDIA_TYPES.get(extname(path));
  if (!type) return Response.error();
  const headers = { 'content-type': type, 'content-security-policy': CONTENT_POLICY };
  return new Response(readFileSync(path), { headers });
}
