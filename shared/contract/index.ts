import type { z } from 'zod';
import { agentMethods } from './agents';
import { approvalMethods } from './approvals';
import { authMethods } from './auth';
import { connectMethods } from './connect';
import type { Progress } from './declare';
import { desktopMethods } from './desktop';
import { editingMethods } from './editing';
import { fixMethods } from './fixes';
import { historyMethods } from './history';
import { hostMethods } from './host';
import { importMethods } from './import';
import { inspectorMethods } from './inspector';
import { installMethods } from './install';
import { projectMethods } from './projects';
import { registryMethods } from './registry';
import { samplingMethods } from './sampling';
import { sandboxMethods } from './sandbox';
import { secretMethods } from './secrets';
import { serverMethods } from './servers';
import { updateMethods } from './updates';

/** Every method that a window or a command can call. Handlers and clients derive their types from it. */
export const contract = {
  ...hostMethods,
  ...serverMethods,
  ...inspectorMethods,
  ...updateMethods,
  ...editingMethods,
  ...secretMethods,
  ...importMethods,
  ...installMethods,
  ...projectMethods,
  ...registryMethods,
  ...agentMethods,
  ...connectMethods,
  ...approvalMethods,
  ...authMethods,
  ...samplingMethods,
  ...historyMethods,
  ...fixMethods,
  ...sandboxMethods,
  ...desktopMethods,
};

export type Contract = typeof contract;
export type MethodName = keyof Contract;
export type InputOf<Name extends MethodName> = z.input<Contract[Name]['input']>;
export type OutputOf<Name extends MethodName> = z.output<Contract[Name]['output']>;
export type ProgressOf<Name extends MethodName> = Progress<Contract[Name]>;
