package builtin

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// Shapes that the replies of several clouds share.
var (
	digits     = fact.NewPattern(`^\d+$`)
	word       = fact.NewPattern(`^[\w.-]+$`)
	dashedName = fact.NewPattern(`^[a-z]+(?:-[a-z0-9]+)+$`)
)

// wrongShape is the result of a request that failed with err, or else whose reply
// is not the cloud's own.
func wrongShape(err error) (platform.Answer, error) {
	return platform.Answer{}, cmp.Or(err, fetch.WrongShape("the instance"))
}

func lowerCaseRegion(_ *platform.Evidence, values *fact.Values) {
	values[fact.Region] = strings.ToLower(values[fact.Region])
}

// capacityIfPreemptible translates a flag that is true or false, in any letter case.
func capacityIfPreemptible(flag string) string {
	switch strings.ToLower(flag) {
	case "true":
		return fact.Spot
	case "false":
		return fact.OnDemand
	}
	return ""
}

// hint returns a Cloud.UnreachableHint that is the same on every machine.
func hint(text string) func(*platform.Evidence) string {
	return func(*platform.Evidence) string { return text }
}

// listedTags reads the tags under a directory, if any are allowed.
func listedTags(r *fetch.KeyReader, dir string, allowed fact.Tags) fact.Tags {
	if allowed == nil {
		return nil
	}
	list := r.Want(dir, nil)
	if list == "" { // services differ on whether a directory's name ends in a slash
		list = r.Want(strings.TrimSuffix(dir, "/"), nil)
	}
	return platform.ReadTags(r, list, func(key string) string { return dir + url.PathEscape(key) }, allowed)
}
