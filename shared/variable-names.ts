export function variableName(text: string): string {
  return text
    .replace(/[^A-Za-z0-9]+/g, '_')
    .replace(/^_|_$/g, '')
    .replace(/^(?=\d|$)/, '_')
    .toUpperCase();
}

/** `API_KEY` says too little among thirty servers, so the server's name goes in front. */
export function variableFor(server: string, label: string): string {
  const own = variableName(label).replace(/^YOUR_/, '');
  return `${own}_`.startsWith(`${variableName(server)}_`) ? own : variableName(`${server}_${own}`);
}

export const referenceTo = (name: string): string => `\${${name}}`;
