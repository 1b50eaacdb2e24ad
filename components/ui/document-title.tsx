/** React moves this into the document's head. Render one per page. */
export function DocumentTitle({ title }: { title: string }) {
  return <title>{`${title} · Bulkhead`}</title>;
}
