import { stripVTControlCharacters } from 'node:util';
import type { Failure, FailureError } from '#shared/failure';
import { LIMITS } from '#shared/limits';
import type { Clock } from '#core/base/clock';
import { dropped, excerpt, tooLarge } from '../failures';
import type { ServerProcess } from '../launcher';
import type { OutgoingRequest, Channel, Receiver } from '../rpc/channel';
import { parseMessages } from '../rpc/messages';
import { tooHeavyToParse } from '../rpc/weight';
import type { Log } from '../throttled-log';
import { within } from '#core/base/waiting';
import { readLines, type LongLine } from '#core/protocol/lines';
import { exitFailure } from './exit-failure';
import { LastOutput } from './last-output';
import { LengthHeaders } from './length-headers';
import { Outbox } from './outbox';

const ID_REACH = 256;
const EXIT_AFTER_PIPE_MS = 1000;
const OUTPUT_AFTER_EXIT_MS = 250;
const ENDLESS_LINE_BYTES = 4 * LIMITS.messageBytes;

// An answer's id stands before or after its payload, depending on the server's SDK.
const LEADING_ID = /^\s*\{(?:\s*"jsonrpc"\s*:\s*"2\.0"\s*,)?\s*"id"\s*:\s*"?(\d+)"?\s*,/;
const TRAILING_ID = /"id"\s*:\s*"?(\d+)"?\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;
const ANSWER_START = /^\s*\{[^{]*"(?:result|error)"\s*:/;

const withoutColours = (line: string): string =>
  line.includes('\x1b') ? stripVTControlCharacters(line) : line;

/** A local server: one message to a line, over its standard input and output. */
export class StdioChannel implements Channel {
  readonly view: Channel['view'];
  hasAnswered = false;
  private readonly outbox: Outbox;
  private readonly lastOutput = new LastOutput();
  private readonly lengthHeaders = new LengthHeaders();

  constructor(
    private readonly child: ServerProcess,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.view = { transport: 'stdio', pid: child.pid, variables: child.variables };
    this.outbox = new Outbox(child.stdin);
  }

  start(receiver: Receiver): void {
    const stdout = readLines(this.child.stdout, LIMITS.messageBytes, {
      knownLength: () => this.lengthHeaders.bodyBytes,
      onLine: (line) => this.read(line, receiver),
      onLongLine: (line, isNew) => this.refuse(line, isNew, receiver, tooLarge()),
    });
    const stderr = readLines(this.child.stderr, LIMITS.stderrLineBytes, {
      onLine: (line) => this.keepStderr(line),
      onLongLine: ({ head }, isNew) => {
        if (isNew) this.keepStderr(`${head.slice(0, -3)}…`);
      },
    });
    void this.causeOfEnd(stdout, stderr).then((cause) => receiver.lose(cause));
  }

  call(call: OutgoingRequest): void {
    this.outbox.post(call);
  }

  abandon(call: OutgoingRequest): boolean {
    return !this.outbox.recall(call);
  }

  send(text: string): Promise<undefined> {
    return new Promise((resolve) => this.outbox.post({ text, onSent: () => resolve(undefined) }));
  }

  close(): Promise<void> {
    this.outbox.clear();
    return this.child.stop();
  }

  private read(line: string, receiver: Receiver): void {
    if (this.lengthHeaders.take(line)) return;
    const refusal = tooHeavyToParse(line);
    if (refusal) {
      const ends = { head: excerpt(line), tail: line.slice(-ID_REACH) };
      this.refuse({ ...ends, bytes: line.length, ended: true }, true, receiver, refusal);
      return;
    }
    for (const message of parseMessages(line)) {
      if (message.kind === 'answer') {
        this.hasAnswered = true;
        this.lengthHeaders.answered();
      }
      // Some servers say on stdout why they cannot start.
      if (message.kind === 'junk') this.lastOutput.add(withoutColours(excerpt(message.text)));
      receiver.receive(message);
    }
  }

  private keepStderr(raw: string): void {
    const line = withoutColours(raw).trimEnd();
    if (line === '') return;
    this.lastOutput.add(line);
    this.log('stderr', line);
  }

  private refuse(
    { head, tail, bytes, ended }: LongLine,
    isNew: boolean,
    receiver: Receiver,
    refusal: FailureError,
  ): void {
    if (isNew) this.log('protocol', refusal.message);
    if (bytes > ENDLESS_LINE_BYTES) receiver.lose(refusal.failure);
    if (!(isNew || ended) || !ANSWER_START.test(head)) return;
    const id = LEADING_ID.exec(head)?.[1] ?? (ended ? TRAILING_ID.exec(tail)?.[1] : undefined);
    if (id !== undefined) receiver.fail(Number(id), refusal);
    else if (ended) receiver.fail('all', refusal);
  }

  /** The exit and the ends of the pipes come in any order, and a grandchild may keep the pipes open. */
  private async causeOfEnd(stdout: Promise<void>, stderr: Promise<void>): Promise<Failure> {
    const { exited, stdin } = this.child;
    await Promise.race([exited, stdout, new Promise((resolve) => stdin.on('error', resolve))]);
    const exit = await within(this.clock, EXIT_AFTER_PIPE_MS, exited);
    if (!exit) return dropped('pipeClosed', this.lastOutput.lines).failure;
    void this.child.stop();
    await within(this.clock, OUTPUT_AFTER_EXIT_MS, Promise.all([stdout, stderr]));
    return exitFailure(exit, this.lastOutput.lines, this.hasAnswered);
  }
}
