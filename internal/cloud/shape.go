package cloud

import (
	"cmp"
	"regexp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Shapes that the replies of several clouds share.
var (
	digits     = regexp.MustCompile(`^\d+$`)
	word       = regexp.MustCompile(`^[\w.-]+$`)
	dashedName = regexp.MustCompile(`^[a-z]+(?:-[a-z0-9]+)+$`)
)

// foreign is the result of a request that failed with err, or else whose reply
// is not the cloud's own.
func foreign(err error) (evidence.Answer, error) {
	return evidence.Answer{}, cmp.Or(err, fetch.WrongShape("the instance"))
}
