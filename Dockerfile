FROM python:3.11-slim AS build
RUN python -m venv /opt/precedent
WORKDIR /source
# Dependencies first, so that a change to the code does not install them again.
COPY requirements.txt .
RUN /opt/precedent/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/precedent/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 1000 --create-home precedent && install --directory --owner=precedent --mode=700 /data
COPY --from=build /opt/precedent /opt/precedent
ENV PATH=/opt/precedent/bin:$PATH PRECEDENT_HOME=/data PYTHONUNBUFFERED=1
USER precedent
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["precedent", "serve", "--host", "0.0.0.0"]
