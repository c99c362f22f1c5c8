x-firedamp: &firedamp
  build: .
  image: firedamp:local
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  firedamp:
    <<: *firedamp
    restart: unless-stopped
    stop_grace_period: 35s
    ports: ["${FIREDAMP_BIND:-127.0.0.1}:8000:8000"]
    environment:
      # Requests reach a container from outside it, so trained models need the key.
      FIREDAMP_API_KEY: ${FIREDAMP_API_KEY:-}
      FIREDAMP_AUDIT_LOG: ${FIREDAMP_AUDIT_LOG:-}
      # Empty means SQLite, on the volume `record`.
      FIREDAMP_RECORD: ${FIREDAMP_RECORD:-}
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
      # A container's own zone is UTC, where a morning shift's date may still be tomorrow's.
      FIREDAMP_TIMEZONE: ${FIREDAMP_TIMEZONE:-Asia/Shanghai}
      FIREDAMP_TRAINING_SECONDS: ${FIREDAMP_TRAINING_SECONDS:-}
      FIREDAMP_TRAINING_MEMORY_MIB: ${FIREDAMP_TRAINING_MEMORY_MIB:-}
    volumes:
      # With :ro the service still predicts, but cannot train or activate.
      - store:/srv/models/trained
      - audit:/srv/audit
      - record:/srv/record

  # FIREDAMP_RECORD=postgresql://firedamp@postgresql/firedamp docker compose --profile postgresql up -d
  postgresql:
    image: postgres:17-bookworm
    profiles: [postgresql]
    restart: unless-stopped
    environment:
      POSTGRES_USER: firedamp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}  # without one it will not start
    healthcheck:
      test: [CMD, pg_isready, --username, firedamp]
      interval: 15s
    volumes:
      - postgresql:/var/lib/postgresql/data

  # docker compose run --rm -T limits < limits.toml
  limits:
    <<: *firedamp
    profiles: [limits]
    entrypoint: [sh, -ec, "cd models/trained; cat > .limits.new; mv .limits.new limits.toml"]
    command: []
    network_mode: none
    healthcheck: {disable: true}
    volumes:
      - store:/srv/models/trained

  # docker compose run --rm train gas-content /ledgers/boreholes.csv
  train:
    <<: *firedamp
    profiles: [train]
    entrypoint: [firedamp, train]
    command: [gas-content, /ledgers/boreholes.csv]
    network_mode: none
    healthcheck: {disable: true}
    volumes:
      - store:/srv/models/trained
      - ${FIREDAMP_LEDGERS:-./docs/examples}:/ledgers:ro

volumes:
  store:
  audit:
  record:
  postgresql:
