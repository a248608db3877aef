ARG BASE=python:3.13-slim-trixie

FROM $BASE AS build
WORKDIR /source
RUN python -m venv --without-pip /opt/femhundre
ENV PIP_CONSTRAINT=/source/deploy/constraints.txt PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY pyproject.toml .
COPY deploy/constraints.txt deploy/
# Extras of pyproject.toml, with spaces between them.
ARG EXTRAS=
# The dependencies come first, so that a change of code does not fetch them again.
# py-rattler is left out: it is large, and only fetches Redis for a machine that has none.
RUN python -c 'import sys, tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
    extras = [line for extra in sys.argv[1:] for line in project["optional-dependencies"][extra]]; \
    print(*project["dependencies"], *extras, sep="\n")' $EXTRAS \
    | grep -v '^py-rattler' >requirements.txt \
    && pip --python /opt/femhundre/bin/python install --requirement requirements.txt
COPY . .
RUN pip --python /opt/femhundre/bin/python install --no-deps .

FROM $BASE
# The base comes without bytecode, and a read-only container would compile it at every start and health check.
RUN python -m compileall -q -x 'site-packages|/test/|idlelib' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt/femhundre /opt/femhundre
ENV PATH=/opt/femhundre/bin:$PATH PYTHONUNBUFFERED=1
# A new volume takes its owner from the folder that it is mounted on.
RUN install -d -o 10001 -g 10001 -m 700 /archive && install -d -o 999 -g 10001 -m 770 /journal-copies
USER 10001:10001
ENTRYPOINT ["femhundre"]
CMD ["--help"]
