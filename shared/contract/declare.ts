import { z } from 'zod';

/** One method: the input that the host validates, its result, and what it reports while it runs. */
export interface Method {
  input: z.ZodType;
  output: z.ZodType;
  progress?: z.ZodType;
}

/** Names a type that the host produces, and that therefore needs no checking on arrival. */
export function typed<Value>(): z.ZodType<Value> {
  return z.custom<Value>();
}

export const nothing = typed<undefined>().optional();
export const noInput = z.object({});
export const serverName = z.object({ name: z.string() });

/** Where a command or the window works. With no folder, it has no project. */
export const workplace = z.object({
  folder: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
});
export type Workplace = z.infer<typeof workplace>;

export type Progress<Declared extends Method> = Declared extends { progress: z.ZodType<infer Value> }
  ? Value
  : never;

export interface HandlerContext<Report> {
  /** Aborts when the caller cancels or goes away. */
  signal: AbortSignal;
  report: (progress: Report) => void;
  origin: 'panel' | 'cli';
  /** Aborts when the window or the command that calls has gone. */
  closed: AbortSignal;
}

// A method with no result is written as a handler that returns nothing.
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type
type Returned<Output> = [Output] extends [undefined] ? void : Output;

export type Handler<Declared extends Method> = (
  input: z.output<Declared['input']>,
  context: HandlerContext<Progress<Declared>>,
) => Returned<z.output<Declared['output']>> | Promise<Returned<z.output<Declared['output']>>>;

export type Handlers<Group extends Record<string, Method>> = { [Name in keyof Group]: Handler<Group[Name]> };
