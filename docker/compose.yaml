# Put the three variables that this file asks for in docker/.env; see docs/deployment.md.
name: faceweb

x-faceweb: &faceweb
  build: {context: .., dockerfile: docker/Dockerfile}
  restart: unless-stopped
  init: true
  env_file: [.env]
  environment:
    FACEWEB_URL: https://${FACEWEB_HOST:?the site's host name}
    FACEWEB_SECRET_KEY: ${FACEWEB_SECRET_KEY:?at least 50 random characters}
    DATABASE_URL: postgres://faceweb:${POSTGRES_PASSWORD:?random letters and digits}@postgres/faceweb
    REDIS_URL: redis://redis
  # It holds only the downloaded weights, so machines need not share it.
  volumes: [weights:/data]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *faceweb
    command: [serve, --no-worker, --host, 0.0.0.0]
  worker:
    <<: *faceweb
    command: [worker]
    healthcheck: {disable: true}
  beat:
    <<: *faceweb
    command: [beat]
    healthcheck: {disable: true}
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: faceweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, faceweb]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs are rows in the database, so the broker need keep nothing.
    command: [redis-server, --save, ""]
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      FACEWEB_HOST: ${FACEWEB_HOST}
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]

volumes:
  weights:
  database:
  certificates:
