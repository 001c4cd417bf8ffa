import type { Sandbox } from '#core/connections/sandbox';
import { failure, FailureError } from '#shared/failure';

export function createSandbox(): Sandbox {
  const unsupported = failure('sandbox-unsupported', { system: process.platform });
  return {
    availability: () => Promise.resolve(unsupported),
    confine: () => Promise.reject(new FailureError(unsupported)),
  };
}
