import { randomBytes } from 'node:crypto';
import type { TenantLabel } from '@/server/core/access';
import type { OwnApi } from './own-api';

export interface PushAnswer {
  ingested: number;
  pending: number;
  errors: { code: string; message: string }[];
}

export const randomWord = (bytes: number) => randomBytes(bytes).toString('hex');

/** A slug is never used twice, so each gets a random ending. */
export async function createThrowAway(operator: OwnApi, label: TenantLabel, stem: string, name: string) {
  const slug = `${stem}-${randomWord(3)}`;
  await operator.rest('POST', '/tenants', { slug, name, label, spoofMode: 'overwrite' });
  return slug;
}

export async function issueToken(operator: OwnApi, slug: string, identity: string) {
  const scopes = ['kb:read', 'kb:write', 'memory:read', 'memory:write'];
  return (await operator.rest<{ token: string }>('POST', `/tenants/${slug}/tokens`, { identity, scopes }))
    .token;
}

export const removeThrowAway = (operator: OwnApi, slug: string) =>
  operator.rest('DELETE', `/tenants/${slug}?confirm=${slug}`);

export async function removeLabelled(operator: OwnApi, label: TenantLabel, madeBefore = Infinity) {
  const removed: string[] = [];
  for await (const { slug, createdAt } of operator.tenants(`label=${label}`)) {
    if (Date.parse(createdAt) >= madeBefore) continue;
    await removeThrowAway(operator, slug);
    removed.push(slug);
  }
  return removed;
}
