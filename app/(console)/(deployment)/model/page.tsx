'use client';

import { EmbeddingModel } from '@/components/model/embedding-model';

export default function ModelPage() {
  return <EmbeddingModel />;
}
