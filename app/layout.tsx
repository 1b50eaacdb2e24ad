import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import type { Metadata } from 'next';
import { headers } from 'next/headers';
import type { ReactNode } from 'react';
import { ApiProvider } from '@/components/console/api';
import { UiProviders } from '@/components/ui/providers';
import './globals.css';

// No title here: PageHeader and AuthCard render the document's only one.
export const metadata: Metadata = {
  description: 'A knowledge base for AI agents, shared by tenants who do not trust each other',
  robots: { index: false },
};

export default async function RootLayout({ children }: { children: ReactNode }) {
  // The CSP nonce differs on every request; reading it also keeps pages from being prerendered without one.
  const nonce = (await headers()).get('x-nonce') ?? undefined;

  return (
    // The theme script sets an attribute on <html> before React hydrates.
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`} suppressHydrationWarning>
      <body>
        <UiProviders nonce={nonce}>
          <ApiProvider>{children}</ApiProvider>
        </UiProviders>
      </body>
    </html>
  );
}
