// Package broodv1 is brood's gRPC API, generated from the .proto files beside it.
package broodv1
