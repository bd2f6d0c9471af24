package azure

import (
	"cmp"
	"context"
	"net/http"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func wantsName(have fact.Values, provider string) bool {
	return provider == "aks" && have[fact.Cluster] == ""
}

func wantsMachine(have fact.Values) bool {
	return have[fact.Region] == "" || have[fact.InstanceType] == ""
}

func wanted(have fact.Values, provider string) bool {
	return wantsName(have, provider) || wantsMachine(have)
}

func lookup(ctx context.Context, q platform.Query) (platform.Answer, error) {
	e, s := q.Evidence, setupOf(q.Evidence)
	machine := cmp.Or(parseVM(detailsOf(e).resourceID), parseVM(e.Node.ProviderID),
		vm{subscription: q.Detected[fact.AccountID],
			group: cmp.Or(detailsOf(e).resourceGroup, string(s.config.ResourceGroup))})
	readGroup := wantsName(q.Have, q.Evidence.Provider) && machine.subscription != "" && machine.group != ""
	readMachine := wantsMachine(q.Have) && machine.name != ""
	if !readGroup && !readMachine {
		return platform.Answer{}, fact.Absent("the machine's resource ID is not known")
	}
	arm, err := s.connect(ctx, q)
	if err != nil {
		return platform.Answer{}, err
	}

	var answer platform.Answer
	var machineErr, groupErr error
	if readMachine {
		answer.Values, machineErr = arm.machine(ctx, machine)
	}
	if readGroup {
		answer.Values[fact.Cluster], groupErr = arm.managingCluster(ctx, machine)
	}
	if fact.ProblemOf(groupErr).Failed() {
		return answer, groupErr
	}
	return answer, cmp.Or(machineErr, groupErr)
}

func (s *setup) connect(ctx context.Context, q platform.Query) (resourceManager, error) {
	who, err := s.principal(q.Evidence.Getenv)
	if err != nil {
		return resourceManager{}, err
	}
	env, err := s.environment(q, who.adfs)
	if err != nil {
		return resourceManager{}, err
	}
	// Stack Hub has no managed identities.
	if who.managed() && (q.Metadata == nil || q.Cloud == hub) {
		return resourceManager{}, noCredentials(q)
	}
	if env, err = discover(ctx, q.Outbound, env); err != nil {
		return resourceManager{}, err
	}
	token, err := who.token(ctx, q, env)
	return resourceManager{client: q.Outbound, url: env.resourceManager, token: token}, err
}

// resourceManager makes plain GETs, since the SDK's clients use API versions
// that Stack Hub does not have.
type resourceManager struct {
	client     fetch.Doer
	url, token string
}

// resource is the fields that are read from a machine or a group.
type resource struct {
	Location, ManagedBy string
	Zones               []string
	SKU                 struct{ Name string }
	Tags                struct {
		Cluster string `json:"aks-managed-cluster-name"`
	}
	Properties struct {
		VMID            string
		HardwareProfile struct{ VMSize string }
		StorageProfile  storageProfile
	}
}

// get tries the API version of the hybrid profile of 2020, and then that of 2019.
func (m resourceManager) get(ctx context.Context, path, action string, versions ...string) (r resource, err error) {
	for _, version := range versions {
		r, err = fetch.JSON[resource](ctx, m.client, fetch.Request{
			URL: m.url + path + "?api-version=" + version, Header: http.Header{"Authorization": {"Bearer " + m.token}},
		})
		if fact.StatusOf(err) != http.StatusBadRequest {
			break
		}
	}
	switch status := fact.StatusOf(err); {
	case status == http.StatusForbidden:
		err = fact.ProblemOf(err).WithRemedy(
			"Give the identity the Reader role on the machine's resource group, or any role with " + action + ".")
	case status == http.StatusUnauthorized:
		err = fact.ProblemOf(err).WithRemedy(
			"Resource Manager does not accept the token: check the tenant, and the audience in the environment file.")
	case err == nil && r.Location == "" && r.ManagedBy == "":
		err = fact.Fail(fact.BadReply, "the reply is not a resource of Resource Manager")
	}
	return r, err
}

func (m resourceManager) machine(ctx context.Context, v vm) (fact.Values, error) {
	action := "Microsoft.Compute/virtualMachines/read"
	if v.scaleSet != "" {
		action = "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/read"
	}
	r, err := m.get(ctx, v.path(), action, "2020-06-01", "2017-12-01")
	if err != nil {
		return fact.Values{}, err
	}
	values := fact.Values{
		fact.Region:       spellRegion(r.Location),
		fact.InstanceType: cmp.Or(r.Properties.HardwareProfile.VMSize, r.SKU.Name),
		fact.InstanceID:   r.Properties.VMID,
		fact.ImageID:      r.Properties.StorageProfile.image(marketplaceImage{}),
	}
	if len(r.Zones) == 1 {
		values[fact.Zone] = spellZone(r.Location, r.Zones[0])
	}
	return values, nil
}

func (m resourceManager) managingCluster(ctx context.Context, v vm) (string, error) {
	r, err := m.get(ctx, v.groupPath(), "Microsoft.Resources/subscriptions/resourceGroups/read",
		"2019-10-01", "2018-05-01")
	if err != nil {
		return "", err
	}
	return cmp.Or(parseClusterID(r.ManagedBy)[fact.Cluster], r.Tags.Cluster), nil
}
