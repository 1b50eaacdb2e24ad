import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { toneText, toneTint } from '@/components/ui/tone';
import type { Concern } from './concerns';

const SEVERITIES = {
  critical: { tone: 'danger', word: 'Critical' },
  warning: { tone: 'warning', word: 'Warning' },
} as const;

function ConcernRow({ severity, icon: Icon, title, detail, link }: Concern) {
  const { tone, word } = SEVERITIES[severity];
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
          {title} <Badge tone={tone}>{word}</Badge>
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
          <ConcernRow key={concern.title} {...concern} />
        ))}
      </ul>
    </Card>
  );
}
