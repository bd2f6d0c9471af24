package fact

import "time"

// The defaults that the flags and the Go API share.
const (
	DefaultTTL             = 5 * time.Minute
	DefaultTimeout         = 10 * time.Second
	DefaultMetadataTimeout = time.Second
	DefaultNoticesInterval = 5 * time.Second
	DefaultSysfs           = "/sys"
	DefaultServiceAccount  = "/var/run/secrets/kubernetes.io/serviceaccount"
)

// Generic is the provider of a machine on no cloud and in no known kind of cluster.
const Generic = "generic"
