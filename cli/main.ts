import { messageOf } from '@/server/core/errors';
import { note, print } from './output';
import { program } from './program';

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

await program.parseAsync().catch((error) => {
  if (process.argv.includes('--json')) print(JSON.stringify({ error: messageOf(error) }));
  note(`bulkhead: ${messageOf(error)}`);
  process.exitCode = 1;
});
