// The program of the thread that `TextThread` starts.
import { parentPort } from 'node:worker_threads';
import { InvalidEditError } from '#core/editing/outcomes';
import { TEXT_JOBS } from '#core/editing/text-jobs';
import { TalariaError } from '#shared/errors';
import type { JobReply, JobRequest } from './text-thread';

function replyTo({ name, input }: JobRequest): JobReply<unknown> {
  const job = TEXT_JOBS.find((known) => known.name === name);
  if (!job) throw new Error(`${name} is not among the text jobs`);
  try {
    return { output: job(...input) };
  } catch (error) {
    // An error that is copied between threads loses its class and its fields.
    if (error instanceof InvalidEditError) return { problems: error.problems };
    if (!(error instanceof TalariaError)) throw error;
    return { refusal: { code: error.code, message: error.message, phrase: error.phrase } };
  }
}

parentPort?.on('message', (request: JobRequest) => parentPort?.postMessage(replyTo(request)));
