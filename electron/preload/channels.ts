/** The only IPC channels. Everything else is a method of the contract. */
export const CHANNELS = { toHost: 'talaria:to-host', toPanel: 'talaria:to-panel' } as const;
