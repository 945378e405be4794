# Build from the repository's root:  docker build -f deploy/Dockerfile -t unbraid .
# The full image has a compiler, which pycld2 needs on ARM.
FROM python:3.11 AS build
COPY . /source
# Serving needs no torch, so none is installed.
RUN python -m venv /opt/unbraid \
 && /opt/unbraid/bin/pip install --no-cache-dir -c /source/constraints.txt /source

FROM python:3.11-slim
# For charts in scripts other than Latin, Cyrillic and Greek; see docs/deploying.md.
RUN apt-get update \
 && apt-get install -y --no-install-recommends fonts-noto-cjk fonts-noto-core libfribidi0 \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/unbraid /opt/unbraid
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin unbraid \
 && install -d -o unbraid -m 0700 /data /key /model /config
ENV PATH=/opt/unbraid/bin:$PATH \
    UNBRAID_DATA_DIR=/data \
    UNBRAID_KEY_FILE=/key/key \
    UNBRAID_MONITORING__PORT=9464 \
    XDG_CACHE_HOME=/model
USER 10001
# unbraid.toml is read from here, if one is mounted.
WORKDIR /config
VOLUME ["/data", "/key", "/model"]
# The first start downloads the encoder and compiles the linker.
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/health')"]
ENTRYPOINT ["unbraid"]
CMD ["run"]
