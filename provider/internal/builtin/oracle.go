package builtin

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.oracle.com/en-us/iaas/Content/Compute/Tasks/gettingmetadata.htm

func oracle() platform.Cloud {
	return platform.Cloud{
		Name:       "oracle",
		Firmware:   platform.DMI(platform.ChassisAssetTag, "OracleCloud.com"),
		ProviderID: fact.NewPattern(`^(?:oci://)?(?P<instance_id>ocid1\.instance\.(?:[^.]+\.(?P<region>[^.]*)\.)?.+)`),
		Ask:        askOracle,
		IPv6:       "fd00:c1::a9fe:a9fe",
		Normalize:  normalizeOracle,
		Has:        []fact.Field{fact.ImageID, fact.FaultDomain},
		NodeValues: func(node platform.Node, values fact.Values) fact.Values {
			return values.Or(fact.Values{
				fact.NodePool:    node.Annotations["oci.oraclecloud.com/node-pool-id"],
				fact.FaultDomain: node.Label("oci.oraclecloud.com/fault-domain"),
			})
		},
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			oke, _ := e.Metadata.Details.(okeKeys)
			if e.Provider != "oke" { // a user can set these keys
				return nil
			}
			return []platform.Candidate{
				platform.ClusterName(fact.Metadata, oke.Cluster),
				// The Node may have the pool's name.
				{Source: fact.Metadata, Rank: fact.LastResort, Values: fact.Values{fact.NodePool: oke.Pool}},
			}
		},
	}
}

// okeKeys are the custom metadata that OKE gives its nodes.
type okeKeys struct {
	Cluster string `json:"oke-cluster-display-name"`
	Tenancy string `json:"oke-tenancy-id"`
	Pool    string `json:"oke-pool-id"`
}

func (okeKeys) IsDetails() {}

// Karpenter appends the size to a flexible shape, as in VM.Standard.E5.Flex.2o.32g.1_1b.
var sizedShape = fact.NewPattern(`^(.+?)\.\d+o\.\d+g\.1_\d+b$`)

func normalizeOracle(_ *platform.Evidence, values *fact.Values) {
	values[fact.InstanceType] = cmp.Or(sizedShape.Find(values[fact.InstanceType]), values[fact.InstanceType])
	// The two oldest regions have a short code in Node labels and OCIDs.
	switch region := strings.ToLower(values[fact.Region]); region {
	case "phx":
		values[fact.Region] = "us-phoenix-1"
	case "iad":
		values[fact.Region] = "us-ashburn-1"
	default:
		values[fact.Region] = dashedName.Find(region)
	}
	// Kubernetes drops the tenancy's prefix from qIZq:PHX-AD-1.
	values[fact.Zone] = values[fact.Zone][strings.IndexByte(values[fact.Zone], ':')+1:]
}

func askOracle(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID, AvailabilityDomain, Shape, TenantID string
		CanonicalRegionName                     string
		Region, Image, FaultDomain              string
		FreeformTags                            map[string]string
		DefinedTags                             map[string]map[string]string
		Metadata                                okeKeys
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/opc/v2/instance/",
		Header: http.Header{"Authorization": {"Bearer Oracle"}}})
	if err != nil || !strings.HasPrefix(doc.ID, "ocid1.instance.") {
		return wrongShape(err)
	}
	answer := platform.Answer{Details: doc.Metadata, Values: fact.Values{
		fact.Region:       cmp.Or(doc.CanonicalRegionName, doc.Region),
		fact.Zone:         doc.AvailabilityDomain,
		fact.InstanceType: doc.Shape,
		fact.AccountID:    cmp.Or(doc.TenantID, doc.Metadata.Tenancy),
		fact.InstanceID:   doc.ID,
		fact.ImageID:      doc.Image,
		fact.FaultDomain:  doc.FaultDomain,
	}}
	answer.Tags = e.AllowedTags.From(func(yield func(key, value string) bool) {
		maps.All(doc.FreeformTags)(yield)
		for namespace, tags := range doc.DefinedTags {
			for key, value := range tags {
				yield(namespace+"."+key, value) // From never stops early
			}
		}
	})
	if doc.Metadata.Cluster != "" || doc.Metadata.Pool != "" {
		answer.Proves = "oke"
	}
	return answer, nil
}
