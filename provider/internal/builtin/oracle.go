package builtin

import (
	"context"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func oracle() platform.Cloud {
	return platform.Cloud{
		Name:       "oracle",
		Firmware:   platform.DMI(platform.ChassisAssetTag, "OracleCloud.com"),
		ProviderID: fact.NewPattern(`^(?:oci://)?(?P<instance_id>ocid1\.instance\..+)`),
		Ask:        askOracle,
	}
}

func askOracle(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID, AvailabilityDomain, Shape, TenantID string
		CanonicalRegionName                     string // region may be a short code, such as phx
		Metadata                                struct {
			Cluster string `json:"oke-cluster-display-name"`
		}
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/opc/v2/instance/", Header: http.Header{"Authorization": {"Bearer Oracle"}}})
	if err != nil || !strings.HasPrefix(doc.ID, "ocid1.instance.") {
		return wrongShape(err)
	}
	answer := platform.Answer{Values: fact.Values{
		fact.Cluster: doc.Metadata.Cluster, fact.Region: doc.CanonicalRegionName,
		// Kubernetes drops the tenancy's prefix from qIZq:PHX-AD-1.
		fact.Zone:         doc.AvailabilityDomain[strings.IndexByte(doc.AvailabilityDomain, ':')+1:],
		fact.InstanceType: doc.Shape, fact.AccountID: doc.TenantID, fact.InstanceID: doc.ID,
	}}
	if doc.Metadata.Cluster != "" {
		answer.Proves = "oke"
	}
	return answer, nil
}

func oke() platform.Distribution {
	return platform.Distribution{
		Name: "oke", Cloud: "oracle", Managed: true,
		Marker: platform.Any(platform.LabelPrefix("oke.oraclecloud.com/"), platform.Proof("oke", "the instance's metadata names an OKE cluster")),
	}
}
