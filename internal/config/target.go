package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// MaxTargets is the most URLs that can be checked.
const MaxTargets = 100

// Target is a URL to check.
type Target struct {
	// URL may hold a secret in its query.
	URL string
	// Label is the URL without its query, fit to be shown.
	Label string
	// ValidStatusCodes are those that pass the check. With none, any answer does.
	ValidStatusCodes []int
}

// AddTarget checks a URL and appends it to targets. No error quotes the URL.
func AddTarget(targets []Target, text string, validStatusCodes ...int) ([]Target, error) {
	text = strings.TrimSpace(text)
	u, err := url.Parse(text)
	switch {
	case len(targets) == MaxTargets:
		return nil, fmt.Errorf("is one too many: at most %d URLs can be checked", MaxTargets)
	case err != nil, u.Scheme != "https", u.Hostname() == "":
		return nil, errors.New("is not a URL that starts with https://")
	case u.User != nil:
		return nil, errors.New("must not hold a user name or password")
	}
	label := text
	if i := strings.IndexAny(text, "?#"); i >= 0 {
		label = text[:i]
	}
	if err := fact.CheckValue(label); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(targets, func(t Target) bool { return t.Label == label }) {
		return nil, fmt.Errorf("names the target %s twice; the query does not tell targets apart", label)
	}
	return append(targets, Target{URL: text, Label: label, ValidStatusCodes: validStatusCodes}), nil
}
