FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY faceweb faceweb
COPY recognition recognition
COPY templates templates
COPY static static
# Unlike pip, uv obeys the pinned versions in pyproject.toml.
RUN pip install --no-cache-dir uv && UV_PROJECT_ENVIRONMENT=/opt/faceweb uv sync --no-dev --no-editable --no-cache

FROM python:3.12-slim
COPY --from=build /opt/faceweb /opt/faceweb
RUN useradd --system --create-home faceweb && install -d -o faceweb -m 700 /data
ENV PATH=/opt/faceweb/bin:$PATH FACEWEB_DATA_DIR=/data PYTHONUNBUFFERED=1
USER faceweb
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://localhost:8000/healthz', timeout=5)"]
ENTRYPOINT ["faceweb"]
CMD ["serve", "--host", "0.0.0.0"]
