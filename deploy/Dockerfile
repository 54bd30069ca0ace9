# From the repository's root:  docker buildx build -f deploy/Dockerfile --platform linux/arm64 .
# Another architecture is cross-compiled, so no emulator is needed.

# Debian 12 or later. It gives the compiler and the libraries; the result holds nothing else of it.
ARG BASE_IMAGE=debian:12-slim

FROM --platform=$BUILDPLATFORM $BASE_IMAGE AS build
ARG TARGETARCH
WORKDIR /source
COPY scripts/packages/build scripts/packages/
COPY deploy/image/install-toolchain deploy/image/
RUN deploy/image/install-toolchain "${TARGETARCH:-$(dpkg --print-architecture)}"
COPY . .
RUN deploy/image/make-root "${TARGETARCH:-$(dpkg --print-architecture)}" /image

FROM scratch
COPY --from=build /image /
LABEL org.opencontainers.image.title="pmu_exporter" org.opencontainers.image.licenses="Apache-2.0"
ENV PATH=/usr/bin
EXPOSE 10180
ENTRYPOINT ["/usr/bin/pmu_exporter"]
CMD ["--web.listen-address=:10180"]
