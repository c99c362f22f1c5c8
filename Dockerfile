ARG BASE=python:3.11.9-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY models/firedamp_models models/firedamp_models
COPY training training
COPY app app
RUN python -m venv /opt/firedamp \
 && /opt/firedamp/bin/pip install --no-cache-dir -c constraints.txt ".[postgresql]"

FROM ${BASE}
# LightGBM, which only training loads, needs libgomp1.
RUN apt-get update \
 && apt-get install -y --no-install-recommends libgomp1 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home firedamp \
 && install -d -o firedamp -g firedamp /srv/models/trained /srv/audit /srv/record
COPY --from=build /opt/firedamp /opt/firedamp
ENV PATH=/opt/firedamp/bin:/usr/local/bin:/usr/bin:/bin PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1
# From here the default store is /srv/models/trained. While it is empty, the demos serve.
# The default record is in /srv/record, which must be a volume to outlive the container.
WORKDIR /srv
VOLUME /srv/record
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health/ready'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["firedamp", "serve", "--host", "0.0.0.0"]
