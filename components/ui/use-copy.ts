import { useEffect, useState } from 'react';
import { copyText } from './clipboard';

const CONFIRMATION_MS = 1500;

export function useCopy(text: string) {
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  return { copied, copy: async () => setCopied(await copyText(text)) };
}
