# Put the credentials in deploy/unbraid.env, then:  docker compose -f deploy/compose.yaml up -d
name: unbraid

services:
  unbraid:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: unbraid.env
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
