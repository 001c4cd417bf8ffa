import { create } from 'zustand';
import type { Advisory } from '#shared/server';

/** A fix that the user must confirm first. */
export type Fix =
  | { kind: 'variable'; variable: string }
  | { kind: 'endpoint' | 'redirect' | 'command'; server: string }
  | { kind: 'pin' | 'allow'; server: string; advisory: Advisory };

// Kept outside the row, which moves or goes with each new attempt while the user is still typing.
export const useOpenFix = create<{ fix: Fix | null }>(() => ({ fix: null }));

export const openFix = (fix: Fix): void => useOpenFix.setState({ fix });
export const closeFix = (): void => useOpenFix.setState({ fix: null });
