# A queue manager in a container. docs/application-ci.md shows how to use it.
# From the top of the source tree:  docker build -f etc/Dockerfile -t ferry .

FROM debian:bookworm-slim AS build
WORKDIR /source
COPY . .
RUN tools/install-deps deb && make deb

FROM debian:bookworm-slim
COPY --from=build /source/build/packages/ferry_*.deb /source/build/packages/libferry1_*.deb /tmp/debs/
# The home is open to all, as /tmp is, so that the container may run under any user id.
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/debs/*.deb && \
    rm -rf /tmp/debs /var/lib/apt/lists/* && chmod 1777 /var/lib/ferry
ENV FERRY_HOME=/var/lib/ferry
USER ferry
VOLUME /var/lib/ferry
EXPOSE 1414
HEALTHCHECK --interval=5s CMD ["ferry", "status", "--wait", "4"]
ENTRYPOINT ["ferry"]
CMD ["run", "QM1"]
