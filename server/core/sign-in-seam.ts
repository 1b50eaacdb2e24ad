import type { NextAuthOptions } from 'next-auth';

/** Next.js bundles its own copy of every module, so the running server's sign-in reaches it through this global. */
export const signInSeam = globalThis as { bulkheadSignIn?: NextAuthOptions };
