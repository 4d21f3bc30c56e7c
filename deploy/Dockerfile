# An image with nothing but brood. Build it from the top of the repository:
#   docker build -f deploy/Dockerfile -t brood .
# With --build-arg BINARY=released it takes the binary of scripts/release, and pulls no image.
ARG BINARY=compiled

FROM golang:1.26 AS compiled
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /brood . && mkdir /empty

FROM scratch AS released
ARG TARGETARCH
WORKDIR /empty
COPY dist/brood-linux-${TARGETARCH} /brood

FROM ${BINARY} AS binary

FROM scratch
COPY --from=binary /brood /usr/local/bin/brood
# A new volume takes the owner of the folder that it is mounted on.
COPY --from=binary --chown=65532:65532 /empty /brood-data
COPY --from=binary --chown=65532:65532 /empty /tmp
ENV PATH=/usr/local/bin
USER 65532:65532
WORKDIR /
EXPOSE 7411 7412
ENTRYPOINT ["brood"]
