package builtin

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.openstack.org/nova/latest/user/metadata.html

// openStack returns OpenStack, under any brand that has no name of its own here.
func openStack() platform.Cloud {
	markers := []platform.Marker{
		platform.DMI(platform.ProductName, "OpenStack Nova"), platform.DMI(platform.ProductName, "OpenStack Compute"),
	}
	for _, tag := range []string{"OpenStack Nova", "OpenStack Compute", "OpenTelekomCloud", "SAP CCloud VM"} {
		markers = append(markers, platform.DMI(platform.ChassisAssetTag, tag))
	}
	c := openStackBrand(platform.Cloud{
		Name: "openstack", Firmware: platform.Any(markers...), ProviderID: openStackID,
		NodeMarker: platform.Any(platform.LabelIs("juju.io/cloud", "openstack"), openTelekom),
	})
	c.Base, c.AskOnlyIfNamed = "", false
	return c
}

// openTelekom marks Open Telekom Cloud, which has Huawei's managed service.
var openTelekom = platform.Any(platform.DMI(platform.ChassisAssetTag, "OpenTelekomCloud"),
	platform.Both(cceNode,
		platform.When(fact.Node, "the region is one of Open Telekom Cloud's", func(e *platform.Evidence) bool {
			return slices.Contains([]string{"eu-de", "eu-nl", "eu-ch2"}, e.Node.Values()[fact.Region])
		})))

// openStackBrand completes a cloud that is built on OpenStack. c has its name and markers.
func openStackBrand(c platform.Cloud) platform.Cloud {
	c.Base, c.Ask, c.AskOnlyIfNamed = "openstack", askOpenStack, true
	c.UnreachableHint = hint(
		"OpenStack's metadata service is optional. If this cloud has none, set --metadata.probe=never.")
	c.NodeValues = func(node platform.Node, values fact.Values) fact.Values {
		return values.Or(openStackID.Extract(node.ProviderID))
	}
	// The cloud controller makes the zone's name a valid label value in this way.
	c.Normalize = func(_ *platform.Evidence, values *fact.Values) {
		zone := strings.Trim(notInLabel.Regexp().ReplaceAllString(values[fact.Zone], "-"), "-_.")
		values[fact.Zone] = zone[:min(len(zone), 63)]
	}
	return c
}

var (
	// A flavor's name is free text, so this only keeps out a page or a document.
	flavor      = fact.NewPattern(`^[^<{\[][^\n]*$`)
	openStackID = fact.NewPattern(`^openstack://(?:(?P<region>[^/]*)/(?P<instance_id>[^/]+)$)?`)
	notInLabel  = fact.NewPattern(`[^\w.-]+`)
)

type openStackDocument struct {
	UUID    string
	Zone    string `json:"availability_zone"`
	Project string `json:"project_id"`
	Meta    json.RawMessage
	// Huawei adds these two.
	Region string `json:"region_id"`
	Type   string `json:"instance_type"`
}

func askOpenStack(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	request := fetch.Request{URL: fetch.LinkLocal + "/openstack/latest/meta_data.json"}
	doc, err := fetch.JSON[openStackDocument](ctx, session, request)
	// Huawei's service, and those built on it, can be set to require a token.
	if status := fact.StatusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		token, _ := fetch.SessionToken(ctx, session, fetch.LinkLocal+"/meta-data/latest/api/token",
			http.Header{"X-Metadata-Token-Ttl-Seconds": {"60"}})
		if token != "" { // otherwise the refusal stands
			request.Header = http.Header{"X-Metadata-Token": {token}}
			doc, err = fetch.JSON[openStackDocument](ctx, session, request)
		}
	}
	if err != nil || doc.UUID == "" {
		return wrongShape(err)
	}
	values := fact.Values{
		fact.Region:       doc.Region,
		fact.Zone:         doc.Zone,
		fact.InstanceType: doc.Type,
		fact.AccountID:    doc.Project,
		fact.InstanceID:   doc.UUID,
	}
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/latest/meta-data/", request.Header)
	if doc.Type == "" { // only the imitation of EC2 has the flavor
		values[fact.InstanceType] = r.Want("instance-type", flavor)
	}
	var meta map[string]string // the server's own keys can hold secrets, so they are decoded only if asked for
	if e.AllowedTags != nil {
		meta, _ = fetch.Decode[map[string]string](doc.Meta)
	}
	return platform.Answer{Values: values, Tags: e.AllowedTags.From(maps.All(meta))}, r.Err()
}
