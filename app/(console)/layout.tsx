import type { ReactNode } from 'react';
import { SignedIn } from '@/components/console/session';
import { Shell } from '@/components/console/shell';

export default function ConsoleLayout({ children }: { children: ReactNode }) {
  return (
    <SignedIn>
      <Shell>{children}</Shell>
    </SignedIn>
  );
}
