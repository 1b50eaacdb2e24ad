import {
  Bell,
  Braces,
  Brain,
  Building2,
  Cpu,
  DatabaseBackup,
  FolderGit2,
  Gauge,
  GitBranch,
  History,
  KeyRound,
  LayoutDashboard,
  Plug,
  ScrollText,
  Search,
  ShieldAlert,
  ShieldCheck,
  Users,
} from 'lucide-react';
import type { NavItem } from '@/components/ui/sidebar-nav';
import type { Tone } from '@/components/ui/tone';
import type { Substrate, TenantPermission } from '@/server/core/access';

export const tenantPath = (slug: string, page = '') => `/t/${encodeURIComponent(slug)}${page}`;

export const restorePath = (tenant: string, substrate: Substrate) =>
  `/backups/restore?${new URLSearchParams({ tenant, substrate })}`;

export const deploymentPages = (counts: {
  openSpoofs?: number;
  parsersAwaitingReview?: number;
  openAlerts?: { count: number; tone?: Tone };
}): NavItem[] => [
  { label: 'Overview', icon: LayoutDashboard, href: '/overview' },
  {
    label: 'Alerts',
    icon: Bell,
    href: '/alerts',
    count: counts.openAlerts?.count,
    countTone: counts.openAlerts?.tone,
  },
  { label: 'Tenants', icon: Building2, href: '/tenants' },
  { label: 'Backups', icon: DatabaseBackup, href: '/backups' },
  { label: 'Parsers', icon: Braces, href: '/parsers', count: counts.parsersAwaitingReview },
  { label: 'Embedding model', icon: Cpu, href: '/model' },
  { label: 'Spoof log', icon: ShieldAlert, href: '/spoofs', count: counts.openSpoofs, countTone: 'warning' },
  { label: 'Audit log', icon: ScrollText, href: '/audit' },
  { label: 'Isolation check', icon: ShieldCheck, href: '/isolation' },
  { label: 'Users', icon: Users, href: '/users' },
];

const TENANT_PAGES: (NavItem & { needs: TenantPermission })[] = [
  { label: 'Home', icon: Gauge, href: '', needs: 'tenant:view' },
  { label: 'Search', icon: Search, href: '/search', needs: 'kb:read' },
  { label: 'Repos', icon: FolderGit2, href: '/repos', needs: 'kb:read' },
  { label: 'Memories', icon: Brain, href: '/memories', needs: 'memory:read' },
  { label: 'Pushes', icon: History, href: '/pushes', needs: 'kb:progress' },
  { label: 'Git remotes', icon: GitBranch, href: '/remotes', needs: 'tenant:inspect' },
  { label: 'Parsers', icon: Braces, href: '/parsers', needs: 'tenant:view' },
  { label: 'Connect', icon: Plug, href: '/connect', needs: 'tenant:view' },
  { label: 'Tokens', icon: KeyRound, href: '/tokens', needs: 'tenant:inspect' },
  { label: 'Members', icon: Users, href: '/members', needs: 'tenant:inspect' },
  { label: 'Spoof log', icon: ShieldAlert, href: '/spoofs', needs: 'tenant:inspect' },
  { label: 'Audit log', icon: ScrollText, href: '/audit', needs: 'tenant:inspect' },
];

export const tenantPages = (slug: string, permissions: readonly TenantPermission[]): NavItem[] =>
  TENANT_PAGES.filter(({ needs }) => permissions.includes(needs)).map((page) => ({
    ...page,
    href: tenantPath(slug, page.href),
  }));
