import { SEVERITY_LOOKS } from '@/components/alerts/alert';
import { SeverityBadge } from '@/components/alerts/severity-badge';
import { ButtonLink } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { toneText, toneTint } from '@/components/ui/tone';
import type { Concern } from './concerns';

function ConcernRow({ severity, icon: Icon, title, detail, link }: Concern) {
  const { tone } = SEVERITY_LOOKS[severity];
  return (
    <li className="flex flex-wrap items-center gap-3 px-4 py-3">
      <span
        className={cn(
          'grid size-8 shrink-0 place-items-center rounded-md border max-sm:hidden',
          toneTint[tone],
          toneText[tone],
        )}
      >
        <Icon aria-hidden className="size-4" />
      </span>
      <div className="wrap-anywhere min-w-0 grow basis-56">
        <p className="flex flex-wrap items-center gap-x-2 font-medium">
          {title} <SeverityBadge severity={severity} />
        </p>
        <p className="text-muted">{detail}</p>
      </div>
      {link && (
        <ButtonLink size="sm" href={link.href}>
          {link.label}
        </ButtonLink>
      )}
    </li>
  );
}

export function AttentionList({ concerns }: { concerns: Concern[] }) {
  if (concerns.length === 0) return <Callout tone="success" title="Nothing needs attention" />;
  return (
    <Card title="Needs attention" flush>
      <ul aria-label="Needs attention" className="divide-y">
        {concerns.map((concern) => (
          <ConcernRow key={`${concern.title} ${concern.detail}`} {...concern} />
        ))}
      </ul>
    </Card>
  );
}
