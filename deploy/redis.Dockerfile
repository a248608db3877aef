# The official Redis, behind the check of its journal that `femhundre up` makes.
# Both images must be of the same Debian release, since this Python runs on the other's C library.
FROM python:3.13-slim-trixie AS python

FROM redis:8.8
COPY --from=python /usr/local /opt/python
# Only these modules, so that a change to any other does not restart Redis.
ARG PACKAGE=services/femhundre_services
COPY --chown=999:999 $PACKAGE/store/errors.py /opt/$PACKAGE/store/
COPY --chown=999:999 $PACKAGE/operations/local/container.py $PACKAGE/operations/local/journal.py \
    $PACKAGE/operations/local/journal_files.py /opt/$PACKAGE/operations/local/
ENV PYTHONPATH=/opt/services
# As in Dockerfile: Redis writes the copies, and the services may delete them but not read them.
RUN install -d -o 999 -g 10001 -m 770 /journal-copies
ENTRYPOINT ["/opt/python/bin/python3", "-m", "femhundre_services.operations.local.container"]
CMD ["redis-server"]
