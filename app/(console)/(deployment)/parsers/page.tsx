'use client';

import { ParserRegistry } from '@/components/parsers/parser-registry';

export default function ParsersPage() {
  return <ParserRegistry />;
}
