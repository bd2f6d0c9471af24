# Build from the top of the repository:
#   docker build -f examples/Dockerfile -t localhost/cloud-provider-exporter:$(cat VERSION) .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build && make licenses

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/LICENSE /src/NOTICE /src/.tarballs/THIRD_PARTY_LICENSES.txt /src/cloud_provider_exporter /
# So that kubectl exec finds the program by its name.
ENV PATH=/
# A number, so that the kubelet can verify runAsNonRoot.
USER 65534:65534
EXPOSE 19637
ENTRYPOINT ["/cloud_provider_exporter"]
