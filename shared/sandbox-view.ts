import type { Failure } from './failure';
import type { Message } from './message';
import type { SandboxRules } from './sandbox';

/** A host that a confined server has asked for, and when it last did. */
export interface Contact {
  host: string;
  port: number;
  at: number;
}

export interface RefusedContact extends Contact {
  /** What would allow it. `null` where nothing may, as for Talaria's own port. */
  rule: string | null;
  /** `false` for this machine and its networks. */
  isPublic: boolean;
  /** The user has chosen to keep it blocked. */
  isDismissed: boolean;
}

export interface SandboxView {
  /** As written. */
  rules: SandboxRules;
  /** The latest since Talaria started, in the order in which they first came. */
  reached: Contact[];
  refused: RefusedContact[];
  /** Set while another program starts the same entry with no sandbox. */
  bypassed: Message | null;
}

/** Rules for a form, and what the user should know before saving them. */
export interface SandboxDraft extends Pick<SandboxView, 'rules' | 'bypassed'> {
  /** Of the file that they were read from. */
  version: string;
  unavailable: Failure | null;
}

export const hostAndPort = ({ host, port }: Pick<Contact, 'host' | 'port'>): string => `${host}:${port}`;

/** The rules that the user has yet to be asked about, oldest first. */
export function offersOf(sandbox: SandboxView | null): (RefusedContact & { rule: string })[] {
  return (sandbox?.refused ?? []).flatMap(({ rule, ...refusal }, index, all) =>
    rule !== null && !refusal.isDismissed && all.findIndex((other) => other.rule === rule) === index
      ? { ...refusal, rule }
      : [],
  );
}
