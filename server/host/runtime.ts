// Imported first, since the doors read NODE_ENV as they load.
import { setFlagsFromString } from 'node:v8';

// On a machine with memory to spare, V8 lets each thread's heap grow to four times what it holds.
setFlagsFromString('--heap-growing-percent=30');

// At V8's default, each start spends a second of processor time optimising Prisma's compiler, whose plans are cached.
setFlagsFromString('--wasm-tiering-budget=200000000');

// The console is always a production build. Any other value also has libraries run their checks for developers.
Object.assign(process.env, { NODE_ENV: 'production' });
