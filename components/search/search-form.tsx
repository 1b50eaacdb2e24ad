'use client';

import { Search } from 'lucide-react';
import { useState } from 'react';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { controlClasses } from '@/components/ui/controls';
import { Form } from '@/components/ui/form';
import { LIMITS } from '@/server/core/limits';

interface SearchFormProps {
  query?: string;
  onSearch: (query: string) => void;
}

/** Sends on Enter only: each search embeds its query and counts in the tenant's activity. */
export function SearchForm({ query = '', onSearch }: SearchFormProps) {
  // The draft lasts only until it is sent, so that Back shows through `query`.
  const [draft, setDraft] = useState<string>();

  function send() {
    onSearch((draft ?? query).trim());
    setDraft(undefined);
  }

  return (
    <search className="min-w-0 grow">
      <Form onSubmit={send} pending={false} error={null} className="flex-row gap-2">
        <input
          type="search"
          aria-label="Search the knowledge base"
          placeholder="A question, an identifier or an error"
          autoComplete="off"
          maxLength={LIMITS.queryCharacters}
          value={draft ?? query}
          onChange={({ target }) => setDraft(target.value)}
          className={cn(controlClasses, 'flex-1')}
        />
        <Button type="submit" variant="primary" icon={Search}>
          Search
        </Button>
      </Form>
    </search>
  );
}
