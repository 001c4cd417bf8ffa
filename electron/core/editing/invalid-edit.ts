import type { Problem } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';

/** An edit that would put errors in the file. A form shows each problem beside the field it names. */
export class InvalidEditError extends TalariaError {
  constructor(readonly problems: [Problem, ...Problem[]]) {
    const [reason] = problems;
    const { server, key, line } = reason;
    const name = [server, key].filter((part) => part !== null).join('.');
    super(
      'invalid',
      name ? say('editing:invalid', { key: name, reason }) : say('editing:invalidLine', { line, reason }),
    );
  }
}
