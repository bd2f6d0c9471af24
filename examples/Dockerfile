# Build from the top of the repository:
#   docker build -f examples/Dockerfile -t localhost/cloud-provider-exporter:$(cat VERSION) .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/LICENSE /src/cloud_provider_exporter /
# A number, so that the kubelet can verify runAsNonRoot.
USER 65534:65534
EXPOSE 19637
ENTRYPOINT ["/cloud_provider_exporter"]
