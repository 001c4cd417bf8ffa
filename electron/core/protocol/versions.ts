/** `legacy` is every protocol version with `initialize`; `stateless` is 2026-07-28. */
export type Era = 'legacy' | 'stateless';

export const STATELESS_VERSION = '2026-07-28';

/** Newest first. */
export const LEGACY_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

/** Some servers still name the draft before the first version. No agent does. */
export const SERVER_VERSIONS = [...LEGACY_VERSIONS, '2024-10-07'];
