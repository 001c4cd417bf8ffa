import type { Offering } from '#shared/catalog';
import { Payload } from '#core/base/payload';
import { viewOfTool } from '#core/protocol/apps';

/** A server with the lists that one session is shown of it. */
export interface ListedServer {
  name: string;
  offering: Offering | null;
}

/** A resource under the URI that its own server knows it by. */
export interface Located {
  server: string;
  uri: string;
}

export interface Resources {
  list: () => Payload;
  templates: () => Payload;
  /** Every server that a URI or a template may belong to. `linkedBy` is the one whose tool last named it. */
  locate: (uri: string, linkedBy?: string) => Located[];
}

type Stock = Pick<Offering, 'resources' | 'templates'>;

const stockOf = (server?: ListedServer): Stock => server?.offering ?? { resources: [], templates: [] };

/** The URI is put after the prefix as it is, so that a template's `{variables}` still work. */
export const qualify = (server: string, uri: string): string =>
  `talaria://${encodeURIComponent(server)}/${uri}`;

/** Only picks a server, so it is enough that the template's fixed parts appear in order. */
function fits(template: string, uri: string): boolean {
  const [head = '', ...parts] = template.split(/\{[^{}]*\}/);
  let at = uri.startsWith(head) ? head.length : -1;
  for (const part of parts) {
    const found = at === -1 ? -1 : uri.indexOf(part, at);
    at = found === -1 ? -1 : found + part.length;
  }
  return at !== -1;
}

const schemeOf = (uri: string): string => uri.slice(0, uri.indexOf(':') + 1);

export function mergedResources(servers: ListedServer[]): Resources {
  const stocks = servers
    .filter(({ offering }) => offering?.capabilities.resources)
    .map((server) => {
      const { resources, templates } = stockOf(server);
      const offered = [
        ...resources.map(({ uri }) => uri),
        ...templates.map(({ uriTemplate }) => uriTemplate),
      ];
      return { server: server.name, resources, templates, offered: new Set(offered) };
    });
  const shown = (server: string, uri: string): string =>
    stocks.some((other) => other.server !== server && other.offered.has(uri)) ? qualify(server, uri) : uri;

  function locate(uri: string, linkedBy?: string): Located[] {
    const showing = uri.startsWith('ui://')
      ? servers.filter(({ offering }) => offering?.tools.some((tool) => viewOfTool(tool) === uri))
      : [];
    // An App's view need not be listed.
    if (showing.length > 0) return showing.map(({ name }) => ({ server: name, uri }));
    const named = servers.find(({ name }) => uri.startsWith(qualify(name, '')));
    if (named) return [{ server: named.name, uri: uri.slice(qualify(named.name, '').length) }];
    // From the surest sign to the weakest: servers also read resources that they do not list.
    const signs: ((stock: (typeof stocks)[number]) => boolean)[] = [
      ({ server }) => server === linkedBy,
      ({ offered }) => offered.has(uri),
      ({ templates }) => templates.some(({ uriTemplate }) => fits(uriTemplate, uri)),
      ({ offered }) => [...offered].some((other) => schemeOf(other) === schemeOf(uri)),
      () => stocks.length === 1 && !uri.startsWith('talaria://'),
    ];
    const sign = signs.find((test) => stocks.some(test));
    return sign ? stocks.filter(sign).map(({ server }) => ({ server, uri })) : [];
  }

  return {
    locate,
    list: () =>
      Payload.of({
        resources: stocks.flatMap(({ server, resources }) =>
          resources.map((resource) => ({ ...resource, uri: shown(server, resource.uri) })),
        ),
      }),
    templates: () =>
      Payload.of({
        resourceTemplates: stocks.flatMap(({ server, templates }) =>
          templates.map((template) => ({ ...template, uriTemplate: shown(server, template.uriTemplate) })),
        ),
      }),
  };
}

/** `server` is absent when its resources are switched off. */
export function originalResources(server?: ListedServer): Resources {
  return {
    list: () => Payload.of({ resources: stockOf(server).resources }),
    templates: () => Payload.of({ resourceTemplates: stockOf(server).templates }),
    locate: (uri) => (server ? [{ server: server.name, uri }] : []),
  };
}
