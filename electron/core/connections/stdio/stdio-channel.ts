import { stripVTControlCharacters } from 'node:util';
import type { Failure } from '#shared/failure';
import { LIMITS } from '#shared/limits';
import type { Clock } from '#core/base/clock';
import { dropped, tooLarge } from '../failures';
import type { ServerProcess } from '../launcher';
import type { Call, Channel, Receiver } from '../rpc/channel';
import { parseMessages } from '../rpc/messages';
import type { Log } from '../throttled-log';
import { within } from '#core/base/waiting';
import { exitFailure } from './exit-failure';
import { readLines, type LongLine } from './lines';
import { Outbox } from './outbox';

const EVIDENCE_LINES = 20;
const EXIT_AFTER_PIPE_MS = 1000;
const OUTPUT_AFTER_EXIT_MS = 250;
const ENDLESS_LINE_BYTES = 4 * LIMITS.messageBytes;

// An answer's id stands before or after its payload, depending on the server's SDK.
const LEADING_ID = /^\s*\{(?:\s*"jsonrpc"\s*:\s*"2\.0"\s*,)?\s*"id"\s*:\s*"?(\d+)"?\s*,/;
const TRAILING_ID = /"id"\s*:\s*"?(\d+)"?\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;
const ANSWER_START = /^\s*\{[^{]*"(?:result|error)"\s*:/;

/** A local server: one message to a line, over its standard input and output. */
export class StdioChannel implements Channel {
  readonly view: Channel['view'];
  hasAnswered = false;
  private readonly outbox: Outbox;
  private readonly lastStderr: string[] = [];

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
      onLine: (line) => {
        for (const message of parseMessages(line)) {
          this.hasAnswered ||= message.kind === 'answer';
          receiver.receive(message);
        }
      },
      onLongLine: (line, isNew) => this.refuse(line, isNew, receiver),
    });
    const stderr = readLines(this.child.stderr, LIMITS.stderrLineBytes, {
      onLine: (line) => this.keepStderr(line),
      onLongLine: ({ head }, isNew) => {
        if (isNew) this.keepStderr(`${head.slice(0, -3)}…`);
      },
    });
    void this.causeOfEnd(stdout, stderr).then((cause) => receiver.lose(cause));
  }

  call(call: Call): void {
    this.outbox.post(call);
  }

  abandon(call: Call): boolean {
    return !this.outbox.recall(call);
  }

  send(text: string): Promise<void> {
    return new Promise((onSent) => this.outbox.post({ text, onSent }));
  }

  close(): Promise<void> {
    this.outbox.clear();
    return this.child.stop();
  }

  private keepStderr(raw: string): void {
    const line = (raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw).trimEnd();
    if (line === '') return;
    if (this.lastStderr.push(line) > EVIDENCE_LINES) this.lastStderr.shift();
    this.log('stderr', line);
  }

  private refuse({ head, tail, bytes, ended }: LongLine, isNew: boolean, receiver: Receiver): void {
    if (isNew) this.log('protocol', tooLarge().message);
    if (bytes > ENDLESS_LINE_BYTES) receiver.lose(tooLarge().failure);
    if (!(isNew || ended) || !ANSWER_START.test(head)) return;
    const id = LEADING_ID.exec(head)?.[1] ?? (ended ? TRAILING_ID.exec(tail)?.[1] : undefined);
    if (id !== undefined) receiver.fail(Number(id), tooLarge());
    else if (ended) receiver.fail('all', tooLarge());
  }

  /** The exit and the ends of the pipes come in any order, and a grandchild may keep the pipes open. */
  private async causeOfEnd(stdout: Promise<void>, stderr: Promise<void>): Promise<Failure> {
    const { exited, stdin } = this.child;
    await Promise.race([exited, stdout, new Promise((resolve) => stdin.on('error', resolve))]);
    const exit = await within(this.clock, EXIT_AFTER_PIPE_MS, exited);
    if (!exit) return dropped('pipeClosed', [...this.lastStderr]).failure;
    void this.child.stop();
    await within(this.clock, OUTPUT_AFTER_EXIT_MS, Promise.all([stdout, stderr]));
    return exitFailure(exit, [...this.lastStderr], this.hasAnswered);
  }
}
