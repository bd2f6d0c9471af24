package cloud

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Oracle returns Oracle Cloud Infrastructure.
func Oracle() Cloud {
	return Cloud{
		Name:       "oracle",
		Firmware:   evidence.DMI("chassis_asset_tag", "OracleCloud.com"),
		ProviderID: regexp.MustCompile(`^(?:oci://)?(?P<instance_id>ocid1\.instance\..+)`),
		Ask:        askOracle,
	}
}

func askOracle(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID, AvailabilityDomain, Shape, TenantID string
		CanonicalRegionName                     string // region may be a short code, such as phx
		Metadata                                struct {
			Cluster string `json:"oke-cluster-display-name"`
		}
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/opc/v2/instance/", Header: http.Header{"Authorization": {"Bearer Oracle"}}})
	if err != nil || !strings.HasPrefix(doc.ID, "ocid1.instance.") {
		return foreign(err)
	}
	answer := evidence.Answer{Values: fact.Values{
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
