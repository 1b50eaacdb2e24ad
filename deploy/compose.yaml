# Two replicas behind Caddy, on PostgreSQL and Chroma. See docs/deployment.md.
name: bulkhead

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local

services:
  caddy:
    <<: *confined
    image: caddy:2.11-alpine
    user: "10002:10002"
    # Its program is marked with this capability, and does not start without it.
    cap_add: [NET_BIND_SERVICE]
    # IPv4 only: Docker relays IPv6 to an IPv4 network from one address, which all clients would then share.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443", "0.0.0.0:443:443/udp"]
    networks: [public, front]
    environment:
      SITE_ADDRESS: ${BULKHEAD_DOMAIN:?set it in deploy/.env to the host name that clients use}
      BULKHEAD_PROXY_IDENTITY: ${BULKHEAD_PROXY_IDENTITY:-off}
      SIGN_IN_UPSTREAM: ${SIGN_IN_UPSTREAM:-}
    secrets: [proxy-secret]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      bulkhead: { condition: service_healthy }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 10s
    stop_grace_period: 30s
    deploy:
      resources:
        limits: { cpus: "1", memory: 256M, pids: 256 }

  bulkhead:
    <<: *confined
    image: ${BULKHEAD_IMAGE:-localhost/bulkhead}
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    networks: [front, database, vectors]
    env_file:
      - { path: bulkhead.env, required: false }
    environment:
      BULKHEAD_URL: https://${BULKHEAD_DOMAIN}
      BULKHEAD_SPOOF_MODE: reject
      BULKHEAD_PROXY_IDENTITY: ${BULKHEAD_PROXY_IDENTITY:-off}
      BULKHEAD_BACKUP_URL: ${BULKHEAD_BACKUP_URL:-/var/backups/bulkhead}
      CHROMA_URL: http://chroma:8000
      DATABASE_URL_FILE: /run/secrets/database-url
      BULKHEAD_SECRET_FILE: /run/secrets/server-secret
      BULKHEAD_PROXY_SECRET_FILE: /run/secrets/proxy-secret
      BULKHEAD_METRICS_TOKEN_FILE: /run/secrets/metrics-token
    secrets: [database-url, server-secret, proxy-secret, metrics-token]
    volumes:
      # With no name, each replica gets a home of its own.
      - /var/lib/bulkhead
      - backups:/var/backups/bulkhead
    tmpfs: ["/tmp:size=256m"]
    depends_on:
      postgres: { condition: service_healthy }
      chroma: { condition: service_healthy }
    stop_grace_period: 30s
    deploy:
      replicas: ${BULKHEAD_REPLICAS:-2}
      resources:
        limits: { cpus: "2", memory: 3G, pids: 512 }

  postgres:
    <<: *confined
    image: postgres:18-trixie
    user: "999:999"
    networks: [database]
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/superuser-password
    secrets: [superuser-password, database-password]
    volumes:
      - ./create-database.sql:/docker-entrypoint-initdb.d/create-database.sql:ro
      - database:/var/lib/postgresql
    tmpfs: ["/tmp:size=64m", "/var/run/postgresql:size=1m,mode=1777"]
    shm_size: 256m
    healthcheck:
      # Over TCP, because the image's set-up runs a server that listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s
      start_period: 2m
    stop_grace_period: 1m
    deploy:
      resources:
        limits: { cpus: "2", memory: 2G, pids: 512 }

  chroma:
    <<: *confined
    build:
      # The makers' image runs as root, and a new volume takes its owner from the image.
      dockerfile_inline: |
        FROM chromadb/chroma:1.5.9
        RUN install --directory --owner 10003 --group 10003 /data
    user: "10003:10003"
    # Chroma has no authentication, so only Bulkhead shares its network.
    networks: [vectors]
    volumes:
      - vectors:/data
    tmpfs: ["/tmp:size=256m"]
    # It keeps four files open for each collection.
    ulimits:
      nofile: 262144
    healthcheck:
      # Its image has no HTTP client.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8000"]
      interval: 5s
      start_period: 2m
    deploy:
      resources:
        limits: { cpus: "2", memory: 4G, pids: 1024 }

networks:
  public:
  front: { internal: true }
  database: { internal: true }
  vectors: { internal: true }

volumes:
  certificates:
  database:
  vectors:
  # External, so that `docker compose down --volumes` leaves it.
  backups:
    external: true
    name: bulkhead-backups

secrets:
  database-password: { file: secrets/database-password }
  database-url: { file: secrets/database-url }
  metrics-token: { file: secrets/metrics-token }
  proxy-secret: { file: secrets/proxy-secret }
  server-secret: { file: secrets/server-secret }
  superuser-password: { file: secrets/superuser-password }
