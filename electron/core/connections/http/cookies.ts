import type { CookieJar } from 'tough-cookie';

/** What browsers keep for one site. */
const MOST_COOKIES = 180;

/** The cookies of one connection, by which a balancer keeps a session on one machine. They are never stored. */
export class Cookies {
  private jar: Promise<CookieJar> | undefined;

  async headerFor(url: URL): Promise<string | undefined> {
    return (await this.jar)?.getCookieString(url.href);
  }

  async keep(response: Response, url: URL): Promise<void> {
    const lines = response.headers.getSetCookie();
    if (lines.length === 0) return;
    // Few servers set any, and the library brings the whole list of public suffixes.
    const jar = await (this.jar ??= import('tough-cookie').then(({ CookieJar }) => new CookieJar()));
    for (const line of lines) await jar.setCookie(line, url.href, { ignoreError: true });
    // They come oldest first.
    const all = await jar.store.getAllCookies();
    for (const { domain, path, key } of all.slice(0, -MOST_COOKIES))
      await jar.store.removeCookie(domain, path, key);
  }
}
