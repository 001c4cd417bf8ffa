// Loaded into the host before its own code: answers each message with the heap that survives a collection.
process.on('message', () => {
  globalThis.gc();
  process.send(process.memoryUsage().heapUsed);
});
