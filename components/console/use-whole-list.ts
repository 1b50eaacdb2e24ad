import { type QueryKey, useQuery } from '@tanstack/react-query';
import { allPages } from '@/components/ui/all-pages';

const LARGEST_PAGE = 200;

type FetchPage<Item> = (page: {
  cursor: string | undefined;
  limit: number;
}) => Promise<{ items: Item[]; nextCursor: string | null }>;

/** Every item of a paged list, for a picker. Empty while it loads. */
export function useWholeList<Item>(queryKey: QueryKey, fetchPage: FetchPage<Item>) {
  const { data: pages = [] } = useQuery({
    queryKey,
    queryFn: () => allPages((cursor) => fetchPage({ cursor, limit: LARGEST_PAGE })),
  });
  return pages.flatMap(({ items }) => items);
}
