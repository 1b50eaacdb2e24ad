import { formatNumber } from '@/components/ui/format';
import { Section } from '@/components/ui/section';
import { type Tone, toneText } from '@/components/ui/tone';

interface NoticeListProps {
  title: string;
  description?: string;
  tone: Tone;
  notices: readonly { code?: string; message: string }[];
}

export function NoticeList({ title, description, tone, notices }: NoticeListProps) {
  if (notices.length === 0) return null;
  return (
    <Section title={`${title} (${formatNumber(notices.length)})`} description={description}>
      <ul className="divide-y rounded-lg border bg-surface">
        {notices.map(({ code, message }, position) => (
          <li key={position} className="wrap-anywhere px-3 py-2">
            {code && <p className={`font-mono text-xs ${toneText[tone]}`}>{code}</p>}
            {message}
          </li>
        ))}
      </ul>
    </Section>
  );
}
