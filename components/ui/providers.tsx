'use client';

import { ThemeProvider } from 'next-themes';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { Tooltip } from 'radix-ui';
import type { CSSProperties, ReactNode } from 'react';
import { Toaster } from 'sonner';

const toasterStyle = {
  '--normal-bg': 'var(--color-raised)',
  '--normal-text': 'var(--color-ink)',
  '--normal-border': 'var(--color-line-strong)',
  fontFamily: 'inherit',
} as CSSProperties;

const toastClassNames = {
  description: 'text-muted!',
  success: '**:data-icon:text-success',
  error: '**:data-icon:text-danger',
};

export function UiProviders({ nonce, children }: { nonce: string | undefined; children: ReactNode }) {
  return (
    <ThemeProvider nonce={nonce} disableTransitionOnChange>
      <NuqsAdapter>
        <Tooltip.Provider delayDuration={250}>{children}</Tooltip.Provider>
      </NuqsAdapter>
      {/* Bottom centre, and higher on a phone, keeps toasts off a side panel's buttons. */}
      <Toaster
        position="bottom-center"
        mobileOffset={{ bottom: 72 }}
        style={toasterStyle}
        toastOptions={{ classNames: toastClassNames }}
      />
    </ThemeProvider>
  );
}
