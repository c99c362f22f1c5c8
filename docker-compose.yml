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
    volumes:
      - store:/srv/models/trained:ro
      - audit:/srv/audit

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
