import { isSecret } from '#core/secrets/judge';
import { SHORTEST_SECRET } from '#core/secrets/scrub-patterns';
import { isStoredAsSecret, storedAsSecrets } from '#core/secrets/stored-masking';
import type { ModelBlock, Problem, ServerConfig } from '#shared/config';
import { CONFIG_KEYS, type KeySpec } from '#shared/config-keys';
import { messageOf, TalariaError } from '#shared/errors';
import { say, type Message } from '#shared/message';
import { keyedProviderOf } from './model-block';
import { providerNamed } from './model-providers';
import { builtInValues, isOfProject } from './built-in-variables';
import { readEntry } from './entry';
import type { Expand } from './entry-values';
import type { BrokenEntry, ConfigSources, ServerEntry } from './loaded-config';
import { expandHome } from './locate';
import { byLine, Problems } from './problems';
import { faultInExpandedRule } from './sandbox-rules';
import { secretsIn } from './secret-values';
import type { Field } from './tree';
import { fillsInItself, orFallback, requiredIn, substitute, variablesIn } from './variables';

export interface Expansion {
  entry: ServerEntry | BrokenEntry;
  problems: Problem[];
}

/** These cannot hold `${VAR}` once read, so even the entry as written has them expanded. */
const NOT_TEXT: KeySpec['kind'][] = ['flag', 'seconds', 'integer', 'choice'];
/** Here a session's value comes before a fallback, which is therefore left for the instance to apply. */
const OPEN_TO_SESSION = ['args', 'env', 'headers'];

/** The one place where `${VAR}`, `${userHome}` and `~/` get their values. */
export class Expander {
  /** The exact values to scrub, of everything expanded so far. */
  readonly secrets = new Set<string>();
  readonly unpinned = new Set<string>();
  private readonly values = new Map<string, string | undefined>();
  private readonly env: Map<string, string | undefined>;
  /** The values that came from the environment or the login shell. */
  private readonly ambient = new Map<string, string>();
  private readonly unreadable = new Map<string, Message | string>();
  private loginShell?: Map<string, string>;

  constructor(
    private readonly envFile: Map<string, string>,
    private readonly sources: ConfigSources,
    /** For `identity_header`. */
    private readonly profileName = 'default',
  ) {
    this.env = new Map(Object.entries(sources.env));
    for (const [name, value] of builtInValues(sources.userHome)) this.values.set(name, value);
    for (const value of envFile.values()) this.keepSecret(value);
  }

  async entry(name: string, source: Field): Promise<Expansion> {
    const uses: { variable: string; key: string; line: number; required: boolean }[] = [];
    const inHome: string[] = [];
    const rules: { text: string; line: number }[] = [];
    const asWritten = readEntry(name, source, (text, key, line) => {
      const required = new Set(requiredIn(text));
      for (const variable of variablesIn(text))
        uses.push({ variable, key, line, required: required.has(variable) });
      if (expandHome(text, this.sources.userHome) !== text) inHome.push(key);
      if (key === 'sandbox') rules.push({ text, line });
      return text;
    });
    const asksSession = asWritten.config?.scope === 'session' && !asWritten.config.scope_inferred;
    const unset = new Problems(name);
    const unsetNames = new Set<string>();
    for (const { variable, key, line, required } of uses) {
      if ((await this.resolve(variable)) !== undefined || unsetNames.has(variable)) continue;
      if (!this.unreadable.has(variable) && (!required || fillsInItself(asWritten.config, key, variable)))
        continue;
      unsetNames.add(variable);
      const reason = this.unreadable.get(variable);
      if (reason !== undefined)
        unset.warn(line, key, say('editing:secrets.unreadable', { name: variable, reason }));
      else if (asksSession) unset.note(line, key, say('config:variable.fromSession', { name: variable }));
      else unset.warn(line, key, say('config:variable.unset', { name: variable }));
    }

    const inherits = asksSession && asWritten.config?.transport === 'stdio' && asWritten.config.inherit_env;
    const isOpen = (name: string): boolean =>
      uses.some((use) => use.variable === name && OPEN_TO_SESSION.includes(use.key));
    const ambient = Object.fromEntries([...this.ambient].filter(([name]) => inherits && isOpen(name)));
    const isPlain = uses.length === 0 && inHome.length === 0;
    const expand: Expand = (text, key) =>
      this.expand(text, asksSession && OPEN_TO_SESSION.includes(key) ? ambient : null);
    const reading = isPlain ? asWritten : readEntry(name, source, expand);
    const keepTexts: Expand = (text, key) =>
      NOT_TEXT.includes(CONFIG_KEYS[key].kind) ? this.expand(text) : text;
    const written = isPlain ? asWritten : readEntry(name, source, keepTexts);
    const problems = byLine([...(written.config ? reading : written).problems, ...unset.all]);
    if (!written.config) return { entry: { problem: written.error }, problems };
    if (!reading.config) return { entry: { problem: reading.error }, problems };
    const ruleLines =
      rules.length > 0 ? new Map(rules.map(({ text, line }) => [this.expand(text).trim(), line])) : undefined;
    for (const [rule, line] of ruleLines ?? []) {
      const fault = faultInExpandedRule(rule, this.sources.home);
      if (!fault) continue;
      const problem = new Problems(name).error(line, 'sandbox', fault);
      return { entry: { problem }, problems: byLine([problem, ...problems]) };
    }
    const config = this.withProfileName(reading.config);
    for (const { value } of secretsIn(config)) this.keepSecret(value);
    const unmarked = config.plain_values.length > 0 ? secretsIn({ ...config, plain_values: [] }) : [];
    for (const value of [...storedAsSecrets(config), ...unmarked.map((secret) => secret.value)])
      this.unpinned.add(value);
    const needsProject = uses.some(({ variable }) => isOfProject(variable));
    return {
      entry: { written: written.config, config, unset: [...unsetNames], ambient, needsProject, ruleLines },
      problems,
    };
  }

  async model(model: ModelBlock): Promise<ModelBlock> {
    for (const name of variablesIn(Object.values(model).join(' '))) await this.resolve(name);
    const expand = (text: string | null): string | null =>
      text && substitute(text, (name, fallback) => orFallback(this.values.get(name), fallback));
    const block = {
      default: expand(model.default),
      provider: expand(model.provider),
      base_url: expand(model.base_url),
      api_key: expand(model.api_key),
      api_mode: expand(model.api_mode),
    };
    block.base_url ??= await this.firstSet([providerNamed(block.provider ?? '')?.urlVariable ?? []].flat());
    const keyed = keyedProviderOf(block);
    const apiKey = block.api_key ?? (await this.firstSet(keyed?.keyVariables ?? []));
    if (apiKey) this.keepSecret(apiKey);
    // Once it holds the key, the block must still say whose that is.
    return {
      ...block,
      provider: block.base_url ? block.provider : (keyed?.name ?? block.provider),
      api_key: apiKey,
    };
  }

  /** For a provider's usual variables, which the config does not name. They are not worth a login shell. */
  private async firstSet(names: string[]): Promise<string | null> {
    for (const name of names) {
      const value =
        this.envFile.get(name) ??
        (await this.sources.storedSecret(name).catch(() => '')) ??
        this.env.get(name);
      if (value) return value;
    }
    return null;
  }

  private withProfileName(config: ServerConfig): ServerConfig {
    if (config.transport === 'stdio' || config.identity_header.value_from !== 'profile') return config;
    return { ...config, identity_header: { ...config.identity_header, value: this.profileName } };
  }

  /** With `ambient`, the text is open to a session: those variables, and any that have no value, are left for it. */
  private expand(text: string, ambient: ServerEntry['ambient'] | null = null): string {
    const isLeft = (name: string): boolean =>
      ambient !== null && (Object.hasOwn(ambient, name) || this.values.get(name) === undefined);
    return substitute(expandHome(text, this.sources.userHome), (name, fallback) =>
      this.unreadable.has(name) || isLeft(name) ? undefined : orFallback(this.values.get(name), fallback),
    );
  }

  private async resolve(name: string): Promise<string | undefined> {
    if (!this.values.has(name)) this.values.set(name, await this.lookUp(name));
    return this.values.get(name);
  }

  /** The keychain may prompt and a login shell is slow, so each is asked only for what is still missing. */
  private async lookUp(name: string): Promise<string | undefined> {
    const stored = (): Promise<string | undefined> =>
      this.sources
        .storedSecret(name)
        .catch(
          (error: unknown) =>
            void this.unreadable.set(name, error instanceof TalariaError ? error : messageOf(error)),
        );
    const kept = this.envFile.get(name) ?? (await stored());
    // The user stored this name, so a value from the environment would be the wrong one.
    if (this.unreadable.has(name)) return undefined;
    if (kept !== undefined) {
      this.keepSecret(kept);
      return kept;
    }
    const value = this.env.get(name) ?? (await this.loginShellValue(name));
    if (value === undefined) return undefined;
    this.ambient.set(name, value);
    if (isSecret(name, value)) this.keepSecret(value);
    if (isStoredAsSecret(name, value)) this.unpinned.add(value);
    return value;
  }

  private async loginShellValue(name: string): Promise<string | undefined> {
    this.loginShell ??= new Map(Object.entries(await this.sources.loginShellEnv().catch(() => ({}))));
    return this.loginShell.get(name);
  }

  private keepSecret(value: string): void {
    if (value.length >= SHORTEST_SECRET) this.secrets.add(value);
  }
}
