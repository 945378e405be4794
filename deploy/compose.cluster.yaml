# A gateway, two workers, PostgreSQL and RabbitMQ. docs/reference/cluster.md has the steps.
name: unbraid-cluster

x-unbraid: &unbraid
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    UNBRAID_DATABASE_URL: postgresql://unbraid:${POSTGRES_PASSWORD:?put it in deploy/.env}@postgres/unbraid
    UNBRAID_BROKER_URL: amqp://unbraid:${RABBITMQ_PASSWORD:?put it in deploy/.env}@rabbitmq/
    UNBRAID_TELEGRAM__WEBHOOK_HOST: 0.0.0.0  # the container's own loopback cannot be reached
  env_file: unbraid.env
  depends_on:
    postgres: {condition: service_healthy}
    rabbitmq: {condition: service_healthy}
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes:
    - data:/data
    - key:/key
    - model:/model

services:
  gateway:
    <<: *unbraid
    command: [run, --role, gateway]
    ports:
      # For Telegram's webhook. Without WEBHOOK_PORT in deploy/.env, Docker picks a free port.
      - "127.0.0.1:${WEBHOOK_PORT:-}:8080"

  worker:
    <<: *unbraid
    command: [run, --role, worker]
    deploy:
      replicas: 2

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: unbraid
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      # By TCP, which the server does not offer while it is still being set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, unbraid]
      interval: 5s
      start_period: 2m
    restart: unless-stopped
    volumes:
      - postgres:/var/lib/postgresql/data

  rabbitmq:
    image: rabbitmq:4
    hostname: rabbitmq  # it files its queues under this name
    environment:
      RABBITMQ_DEFAULT_USER: unbraid
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD}
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 5s
      start_period: 2m
    restart: unless-stopped
    volumes:
      - rabbitmq:/var/lib/rabbitmq

volumes:
  data:
  key:  # back this up apart from the database
  model:
  postgres:
  rabbitmq:
