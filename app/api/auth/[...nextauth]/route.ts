import type { NextRequest } from 'next/server';
import NextAuth from 'next-auth';
import { signInSeam } from '@/server/core/sign-in-seam';

function handler(request: NextRequest, context: { params: Promise<{ nextauth: string[] }> }) {
  if (!signInSeam.bulkheadSignIn) throw new Error('The console runs inside "bulkhead serve" only.');
  return NextAuth(request, context, signInSeam.bulkheadSignIn);
}

export { handler as GET, handler as POST };
