import { Pause, Play, RotateCw } from 'lucide-react';
import { client } from '../../stores/client';
import { perform } from '../../stores/perform';
import { toast, toastError } from '../../stores/toasts';

export function restartServer(name: string, instance?: number): Promise<void> {
  return perform('servers.restart', { name, instance });
}

/** The look and the effect of each of `controlsOf`. */
export const CONTROLS = {
  start: { icon: Play, run: restartServer },
  restart: { icon: RotateCw, run: restartServer },
  stop: { icon: Pause, run: (name: string): Promise<void> => perform('servers.stop', { name }) },
};

export function resetBreaker(name: string, instance?: number): Promise<void> {
  return perform('servers.resetBreaker', { name, instance });
}

export function reloadConfig(): Promise<void> {
  return client.call('config.reload', {}).then(({ problems }) => {
    const count = problems.filter(({ severity }) => severity === 'error').length;
    toast(
      count === 0
        ? { text: 'shell:reloaded' }
        : { text: 'shell:reloadedWithErrors', values: { count }, tone: 'danger' },
    );
  }, toastError);
}
