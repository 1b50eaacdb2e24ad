'use client';

import { useParams } from 'next/navigation';
import { ParserReview } from '@/components/parsers/parser-review';

export default function ParserReviewPage() {
  return <ParserReview id={useParams<{ id: string }>().id} />;
}
