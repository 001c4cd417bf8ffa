import { parse } from 'shell-quote';
import type { Start } from '#core/connections/launcher';
import type { Confinement } from '#core/connections/sandbox';
import type { Grants } from './grants';
import type { Guards } from './never-written';

/** All that is decided about one sandbox, whichever system builds it. */
export interface Plan extends Grants, Guards {
  start: Start;
  confinement: Confinement;
  ownHome: string;
  preload: string;
  /** Aborts when the sandbox is released. */
  released: AbortSignal;
  /** The sandbox no longer keeps the server from this path. */
  onOutdated: (path: string) => void;
}

/** One system's way to confine. */
export type Confine = (plan: Plan) => Promise<Start>;

/** The library answers with a shell line. As words, it needs no shell outside the sandbox. */
export const wordsOf = (line: string): string[] => parse(line).filter((word) => typeof word === 'string');
