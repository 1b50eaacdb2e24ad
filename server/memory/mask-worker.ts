import { cloneDeepWith, mapValues } from 'es-toolkit';
import { maskSecrets } from '@/server/ingest/secrets';

/** Masks every text in the fields, with one warning for each field and rule. */
export default function maskFields<Fields extends object>(sent: Fields) {
  const warnings = new Set<string>();
  const fields = mapValues(sent, (value, key) => {
    const field = String(key);
    const warn = (rule: string) =>
      warnings.add(`${field} holds a secret (${rule}). It was masked; revoke it if it is real.`);
    return cloneDeepWith(value, (text) =>
      typeof text === 'string' ? maskSecrets(text, field, warn) : undefined,
    );
  });
  return { fields: fields as Fields, warnings: [...warnings] };
}
