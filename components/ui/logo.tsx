/** A hull in cross-section, divided by two bulkheads. */
export function Logo() {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-[0.9375rem] tracking-tight">
      <svg aria-hidden="true" viewBox="0 0 32 32" className="size-6">
        <rect width="32" height="32" rx="7" className="fill-accent" />
        <path
          className="fill-on-fill"
          d="M6 9h5.3v14.2A10 10 0 0 1 6 14.4zM13.3 9h5.4v14.9a10 10 0 0 1-5.4 0zM20.7 9H26v5.4a10 10 0 0 1-5.3 8.8z"
        />
      </svg>
      Bulkhead
    </span>
  );
}
