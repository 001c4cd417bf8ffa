import type { InputOf, MethodName } from '#shared/contract/index';
import { client } from './client';
import { toast, toastError, type Toast } from './toasts';

/** Calls a method for its effect. A failure becomes a toast, and so does `done`. Never rejects. */
export async function perform<Name extends MethodName>(
  method: Name,
  input: InputOf<Name>,
  done?: Toast,
): Promise<void> {
  try {
    await client.call(method, input);
    if (done) toast(done);
  } catch (error) {
    toastError(error);
  }
}

/** Asks where to save `text`, and says where it went. */
export async function saveFile(name: string, text: string): Promise<void> {
  const path = await client.call('desktop.saveFile', { name, text });
  if (path !== null) toast({ text: 'common:saved', values: { path } });
}
