'use client';

import { CheckboxGroup, RadioGroup } from '@/components/ui/choice-fields';
import { SelectField, TextAreaField } from '@/components/ui/fields';
import { TOKEN_SCOPES, type TokenScope } from '@/server/core/access';
import type { Lifetime, TermsDraft } from './token';

const SCOPE_HINTS: Record<TokenScope, string> = {
  'kb:read': 'Search and browse the knowledge base.',
  'kb:write': 'Push and delete files and repos.',
  'memory:read': 'Recall memories.',
  'memory:write': 'Store memories.',
  admin: 'Manage members and tokens, and read the logs.',
};

const VISIBILITY_OPTIONS = [
  { value: 'team', label: 'Team', hint: 'What it pushes is for the whole tenant, unless it asks otherwise.' },
  { value: 'private', label: 'Private', hint: 'All that it pushes is private to its identity.' },
] as const;

const LIFETIMES = [
  { value: '7', label: 'In 7 days' },
  { value: '30', label: 'In 30 days' },
  { value: '90', label: 'In 90 days' },
  { value: '365', label: 'In a year' },
  { value: 'never', label: 'Never' },
] as const;

interface LifetimeFieldProps {
  label?: string;
  value: Lifetime;
  onChange: (value: Lifetime) => void;
}

export function LifetimeField({ label = 'Expires', value, onChange }: LifetimeFieldProps) {
  return <SelectField name="expiresAt" label={label} options={LIFETIMES} value={value} onChange={onChange} />;
}

interface TermsFieldsProps {
  value: TermsDraft;
  onChange: (changes: Partial<TermsDraft>) => void;
  /** Why a scope cannot be given. */
  unlessScope?: (scope: TokenScope) => string | undefined;
}

export function TermsFields({ value, onChange, unlessScope }: TermsFieldsProps) {
  const scopeOptions = TOKEN_SCOPES.map((scope) => {
    const reason = unlessScope?.(scope);
    return { value: scope, label: scope, hint: reason ?? SCOPE_HINTS[scope], disabled: Boolean(reason) };
  });
  return (
    <>
      <CheckboxGroup
        name="scopes"
        label="Scopes"
        options={scopeOptions}
        value={value.scopes}
        onChange={(scopes) => onChange({ scopes })}
      />
      <TextAreaField
        name="repos"
        label="Limit to repos"
        hint="One to a line. It limits reads as well as writes. Leave it empty for all repos."
        mono
        rows={2}
        value={value.repos}
        onChange={(repos) => onChange({ repos })}
      />
      <RadioGroup
        name="visibility"
        label="Widest visibility"
        options={VISIBILITY_OPTIONS}
        value={value.visibility}
        onChange={(visibility) => onChange({ visibility })}
      />
      <LifetimeField value={value.lifetime} onChange={(lifetime) => onChange({ lifetime })} />
    </>
  );
}
