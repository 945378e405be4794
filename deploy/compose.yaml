# Put the credentials in deploy/unbraid.env, then:  docker compose -f deploy/compose.yaml up -d
name: unbraid

services:
  unbraid:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: unbraid.env
    environment:
      UNBRAID_TELEGRAM__WEBHOOK_HOST: 0.0.0.0  # the container's own loopback cannot be reached
    ports:
      # For Telegram's webhook. Without WEBHOOK_PORT in deploy/.env, Docker picks a free port.
      - "127.0.0.1:${WEBHOOK_PORT:-}:8080"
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

volumes:
  data:
  key:  # back this up apart from the data
  model:
