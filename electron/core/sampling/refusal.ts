import type { JsonObject } from '#shared/json';
import type { Message } from '#shared/message';
import type { RefusalReason } from '#shared/sampling';

/** Talaria will not pass a request on, or not hand its answer back. `data` is for the server's code to read. */
export class SamplingRefusal extends Error {
  constructor(
    readonly reason: RefusalReason,
    readonly problem: Message,
    readonly data: JsonObject = {},
  ) {
    super(problem.message);
  }
}
