# The production shape. docs/deployment.md says what goes into .env.
name: precedent

x-precedent: &precedent
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://precedent:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/precedent
    REDIS_URL: redis://redis:6379/0
    SECRET_KEY: ${SECRET_KEY:?Set SECRET_KEY in .env}
  volumes:
    - home:/data
  depends_on:
    web:
      condition: service_healthy # It has migrated the database.

services:
  web:
    <<: *precedent
    command: precedent serve --web-only --host 0.0.0.0
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/healthz?only=database", timeout=5)
      interval: 5s
      start_period: 10m
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  pipeline:
    <<: *precedent
    command: celery --app=knowledgesite worker --queues=pipeline --without-gossip --without-mingle --without-heartbeat
    deploy:
      replicas: 2

  outbox:
    <<: *precedent
    command: celery --app=knowledgesite worker --queues=outbox --without-gossip --without-mingle --without-heartbeat
    deploy:
      replicas: 2

  beat:
    <<: *precedent
    command: celery --app=knowledgesite beat

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: precedent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=precedent]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # Messages are only wake-ups, so none needs keeping.

volumes:
  home:
  postgres:
