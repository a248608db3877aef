ARG BASE=python:3.13-slim-trixie

FROM $BASE AS build
WORKDIR /source
RUN python -m venv --without-pip /opt/femhundre
ENV PIP_CONSTRAINT=/source/deploy/constraints.txt PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY pyproject.toml .
COPY deploy/constraints.txt deploy/
# The dependencies come first, so that a change of code does not fetch them again.
# py-rattler is left out: it is large, and only fetches Redis for a machine that has none.
RUN python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
    | grep -v '^py-rattler' >requirements.txt \
    && pip --python /opt/femhundre/bin/python install --requirement requirements.txt
COPY . .
RUN pip --python /opt/femhundre/bin/python install --no-deps .

FROM $BASE
# The base comes without bytecode, and a read-only container would compile it at every start and health check.
RUN python -m compileall -q -x 'site-packages|/test/|idlelib' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt/femhundre /opt/femhundre
ENV PATH=/opt/femhundre/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
ENTRYPOINT ["femhundre"]
CMD ["--help"]
