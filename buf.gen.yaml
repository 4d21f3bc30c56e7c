version: v2
plugins:
  - local: [go, tool, -C, scripts, protoc-gen-go]
    out: proto
    opt: paths=source_relative
  - local: [go, tool, -C, scripts, protoc-gen-go-grpc]
    out: proto
    opt: paths=source_relative
