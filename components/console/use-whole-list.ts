import { type QueryKey, useQuery } from '@tanstack/react-query';
import { allPages } from '@/components/ui/all-pages';

const LARGEST_PAGE = 200;

type FetchPage<Item> = (page: {
  cursor: string | undefined;
  limit: number;
}) => Promise<{ items: Item[]; nextCursor: string | null }>;

/** Every item of a paged list, for a picker. */
export const useWholeList = <Item>(queryKey: QueryKey, fetchPage: FetchPage<Item>) =>
  useQuery({
    queryKey,
    queryFn: async () => {
      const pages = await allPages((cursor) => fetchPage({ cursor, limit: LARGEST_PAGE }));
      return { items: pages.flatMap(({ items }) => items) };
    },
  });
