// Electron's Node has these. The project's types are those of the oldest Node that runs the commands.
declare module 'module' {
  export function enableCompileCache(folder: string): void;
  export function flushCompileCache(): void;
}
