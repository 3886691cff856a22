import { workerData } from 'node:worker_threads';

// V8's heap limit does not count the buffers that an archive unpacks into, and a parser in a long
// loop never notices that its parent has gone. This thread sees both.
const { megabytes, parent } = workerData as { megabytes: number; parent: number };

setInterval(() => {
  const overLimit = process.memoryUsage.rss() > megabytes * 1024 * 1024;
  if (overLimit || process.ppid !== parent) process.kill(process.pid, 'SIGKILL');
}, 50);
