# Never run, since there was no Docker engine where it was written. Nor has Guildhall been run on ScyllaDB.
# One node of each, for a trial; docs/cluster.md has what production needs. In a checkout of the source:
#
#   export GUILDHALL_ADMIN_KEY=… GUILDHALL_CLUSTER_SECRET=…   # each made once, with `openssl rand -hex 32`
#   docker compose -f deploy/compose.yaml up --build
#
# Keep the cluster secret, since the stored data is useless without it.

name: guildhall

services:
  guildhall:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      GUILDHALL_STORE: scylla://scylla:9042/guildhall
      GUILDHALL_PUBLIC_URL: ${GUILDHALL_PUBLIC_URL:-http://127.0.0.1:7700}
      GUILDHALL_ADMIN_KEY: ${GUILDHALL_ADMIN_KEY:?make one with openssl rand -hex 32}
      GUILDHALL_CLUSTER_SECRET: ${GUILDHALL_CLUSTER_SECRET:?make one with openssl rand -hex 32}
    ports: ["127.0.0.1:7700:7700", "127.0.0.1:7701:7701"]
    depends_on:
      scylla:
        condition: service_healthy
    restart: unless-stopped
    # Longer than the drain timeout.
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # It has no password, so no port is published. Its licence limits free use.
  scylla:
    image: scylladb/scylla:2026.1
    # By default it acknowledges a write before syncing it, and a power cut would lose that write.
    command: --smp 1 --memory 2G --overprovisioned 1 --commitlog-sync=batch
    volumes: ["scylla:/var/lib/scylla"]
    healthcheck:
      test: [CMD, cqlsh, scylla, -e, SELECT release_version FROM system.local]
      interval: 10s
      timeout: 10s
      start_period: 3m
    restart: unless-stopped
    stop_grace_period: 1m

volumes:
  scylla:
