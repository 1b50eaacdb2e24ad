/** @type {import('next').NextConfig} */
export default {
  poweredByHeader: false,
  // `npm run typecheck` covers the pages together with the server, so a start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  agentRules: false,
  experimental: { agentUpgrade: false },
  images: { unoptimized: true },
};
