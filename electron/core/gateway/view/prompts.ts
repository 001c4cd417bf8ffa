import type { PromptDefinition } from '#shared/catalog';
import { exposedName, withHash } from '#core/catalog/names';
import { Payload } from '#core/base/payload';
import type { ListedServer } from './resources';

export interface Prompts {
  list: () => Payload;
  /** The server that has the prompt, and the prompt's name there. */
  find: (name: string) => { server: string; name: string } | undefined;
}

const promptsOf = (server?: ListedServer): PromptDefinition[] => server?.offering?.prompts ?? [];

/** Named like tools: of two that get one name, the later has it and the other takes a hash suffix. */
export function prefixedPrompts(servers: ListedServer[], maxNameLength: number): Prompts {
  const prompts = servers.flatMap((server) =>
    promptsOf(server).map((prompt) => ({
      server: server.name,
      prompt,
      wanted: exposedName(server.name, prompt.name, maxNameLength),
    })),
  );
  const holders = new Map(prompts.map((each) => [each.wanted, each]));
  const byName = new Map(
    prompts.map((each) => {
      const identity = JSON.stringify([each.server, each.prompt.name]);
      const isHolder = holders.get(each.wanted) === each;
      return [isHolder ? each.wanted : withHash(each.wanted, identity, maxNameLength), each];
    }),
  );
  return {
    list: () => Payload.of({ prompts: [...byName].map(([name, { prompt }]) => ({ ...prompt, name })) }),
    find(name) {
      const found = byName.get(name);
      return found && { server: found.server, name: found.prompt.name };
    },
  };
}

/** `server` is absent when its prompts are switched off. */
export function originalPrompts(server?: ListedServer): Prompts {
  return {
    list: () => Payload.of({ prompts: promptsOf(server) }),
    find: (name) => server && { server: server.name, name },
  };
}
