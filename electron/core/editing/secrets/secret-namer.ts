import type { SecretPlace, TypedSecret } from '#shared/secrets';
import { requireStorable, type SecretPlaces } from './secret-places';

/** Picks the variable for each secret of one edit, so that no name comes to mean something new. */
export class SecretNamer {
  private readonly chosen = new Map<string, string>();

  constructor(
    private readonly places: SecretPlaces,
    /** Where the secrets will go. `null` when they will not be stored, so the keychain is left alone. */
    private readonly place: SecretPlace | null,
  ) {}

  get secrets(): TypedSecret[] {
    return [...this.chosen].map(([name, value]) => ({ name, value }));
  }

  /** `name`, or that with a number. `reserved` are used by servers that must not receive this value. */
  async nameFor({ name, value }: TypedSecret, reserved: Set<string>): Promise<string> {
    requireStorable({ name, value });
    for (let number = 1; ; number++) {
      const candidate = number === 1 ? name : `${name}_${number}`;
      if (await this.suits(candidate, value, reserved)) {
        this.chosen.set(candidate, value);
        return candidate;
      }
    }
  }

  private async suits(name: string, value: string, reserved: Set<string>): Promise<boolean> {
    if (this.chosen.has(name)) return this.chosen.get(name) === value;
    const source = await this.places.sourceOf(name);
    if (source !== null && source !== this.place) return false;
    const held = this.place ? await this.places.valueIn(this.place, name) : undefined;
    return held === undefined ? !reserved.has(name) : held === value;
  }
}
