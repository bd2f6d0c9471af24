package fake

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Subscription is the one that all the Azure machines are in.
const Subscription = "8d10da13-8125-4ba9-a717-bf7490507b3d"

// AzureVM is a virtual machine. It serves as its own metadata service.
type AzureVM struct {
	Environment, Location, Zone, Group string
	// Tags has the form name:value;name:value.
	Tags     string
	ScaleSet bool
	// Version is the only API version that the metadata service has, if not empty.
	Version string
	// Identity is the audience for which the managed identity has a token, if there is one.
	Identity string
}

// VM returns a machine in public Azure.
func VM() AzureVM {
	return AzureVM{Environment: "AzurePublicCloud", Location: "westeurope", Zone: "2", Group: "shop"}
}

// ResourceID returns the machine's path in Resource Manager.
func (v AzureVM) ResourceID() string {
	if v.ScaleSet {
		return v.groupID() + "/providers/Microsoft.Compute/virtualMachineScaleSets/pool/virtualMachines/3"
	}
	return v.groupID() + "/providers/Microsoft.Compute/virtualMachines/vm-1"
}

func (v AzureVM) groupID() string {
	return "/subscriptions/" + Subscription + "/resourceGroups/" + v.Group
}

// Machine returns the machine outside Kubernetes.
func (v AzureVM) Machine() Machine {
	return Machine{Name: "vm-1", Metadata: v, DMI: Files{"sys_vendor": "Microsoft Corporation", "chassis_asset_tag": "7783-7084-3265-9085-8269-3286-77"}}
}

// AKS returns the machine as a node of AKS.
func (v AzureVM) AKS() Machine {
	m := v.Machine()
	m.Name = "aks-system-31415926-vmss000003"
	m.Node = &Node{
		ProviderID: "azure://" + strings.Replace(v.ResourceID(), v.Group, strings.ToLower(v.Group), 1),
		Labels: Labels{"kubernetes.azure.com/agentpool": "system", "kubernetes.azure.com/role": "agent", "kubernetes.azure.com/cluster": v.Group}.
			Placed(v.Location, v.Location+"-"+v.Zone, "Standard_D4s_v5"),
	}
	return m
}

func (v AzureVM) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	switch {
	case r.Header.Get("Metadata") != "true":
		w.WriteHeader(http.StatusBadRequest)
	case r.URL.Path == "/metadata/identity/oauth2/token" && (v.Identity == "" || !sameAudience(query.Get("resource"), v.Identity)):
		Reply(http.StatusBadRequest, `{"error":"invalid_request","error_description":"Identity not found"}`)(w, r)
	case r.URL.Path == "/metadata/identity/oauth2/token":
		// It expires at once, because the SDK's cache lasts as long as the process.
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":"1","resource":%q,"token_type":"Bearer"}`, Secret, v.Identity)
	case r.URL.Path != "/metadata/instance/compute":
		http.NotFound(w, r)
	case v.Version != "" && query.Get("api-version") != v.Version:
		Reply(http.StatusBadRequest, `{"error":"Bad request","newest-versions":["`+v.Version+`","2017-04-02"]}`)(w, r)
	default:
		fmt.Fprintf(w, `{"name":"pool_1","azEnvironment":%q,"location":%q,"zone":%q,"vmSize":"Standard_D4s_v5","vmId":"02aab8a4-74ef-476e-8182-f6d2ba4166a6",`+
			`"subscriptionId":%q,"resourceGroupName":%q,"resourceId":%q,"tags":%q,"userData":%q}`,
			v.Environment, v.Location, v.Zone, Subscription, v.Group, v.ResourceID(), v.Tags, Secret)
	}
}

func sameAudience(a, b string) bool {
	return strings.TrimRight(a, "/") == strings.TrimRight(b, "/")
}

// Azure is one Azure environment: a login, and a Resource Manager that has VM.
type Azure struct {
	// Login is a host name, with /adfs after it for AD FS.
	Login, ResourceManager, Audience string
	VM                               AzureVM
	// ManagedBy is the name of the AKS cluster that manages the machine's group.
	ManagedBy string
	// Accept says whether the form of a token request holds good credentials.
	// With nil, the client secret Secret is the only good one.
	Accept func(url.Values) bool
	// Listed makes discovery answer with a list of environments.
	Listed bool
}

// Stamp returns an Azure Stack Hub that signs in with AD FS.
func Stamp() Azure {
	return Azure{
		Login: "adfs.plant1.hub.example/adfs", ResourceManager: "management.plant1.hub.example",
		Audience: "https://management.adfs.hub.example/5b1d", VM: AzureVM{Environment: "AzureStack", Location: "plant1", Group: "line-a"},
	}
}

// Machine returns a node of AKS engine on a stamp that has no metadata service.
func (a Azure) Machine() Machine {
	m := a.VM.Machine()
	m.Name, m.Metadata, m.Hosts = "k8s-linuxpool-27182818-0", nil, a.Hosts()
	m.Node = &Node{ProviderID: "azure://" + a.VM.ResourceID(), Labels: Labels{"kubernetes.azure.com/role": "agent", "agentpool": "linuxpool"}}
	m.AzureJSON = a.AzureJSON(`"aadClientSecret":"` + Secret + `"`)
	return m
}

// AzureJSON returns a stamp's azure.json, with more keys at its end.
func (a Azure) AzureJSON(more string) string {
	return fmt.Sprintf(`{"cloud":"AzureStackCloud","tenantId":"72f988bf-0000-4000-8000-2d7cd011db47","aadClientId":"exporter",`+
		`"resourceManagerEndpoint":"https://%s/",%s}`, a.ResourceManager, more)
}

// Hosts returns the environment's services.
func (a Azure) Hosts() map[string]http.Handler {
	login, _, _ := strings.Cut(a.Login, "/")
	return map[string]http.Handler{login: http.HandlerFunc(a.signIn), a.ResourceManager: http.HandlerFunc(a.manage)}
}

func (a Azure) signIn(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	tenant := strings.Split(r.URL.Path, "/")[1]
	base := "https://" + r.Host + "/" + tenant
	accept := a.Accept
	if accept == nil {
		accept = func(form url.Values) bool { return form.Get("client_secret") == Secret }
	}
	switch {
	case strings.HasSuffix(a.Login, "/adfs") != (tenant == "adfs"):
		http.NotFound(w, r)
	case strings.HasSuffix(r.URL.Path, "/.well-known/openid-configuration"):
		fmt.Fprintf(w, `{"issuer":"%[1]s","authorization_endpoint":"%[1]s/oauth2/authorize","token_endpoint":"%[1]s/oauth2/token"}`, base)
	case r.ParseForm() != nil || !accept(r.PostForm) || !slices.Contains(strings.Fields(r.PostForm.Get("scope")), a.Audience+"/.default"):
		Reply(http.StatusUnauthorized, `{"error":"invalid_client","error_description":"`+Secret+`"}`)(w, r)
	default:
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600,"token_type":"Bearer"}`, Secret)
	}
}

func (a Azure) manage(w http.ResponseWriter, r *http.Request) {
	version, size := r.URL.Query().Get("api-version"), `"properties":{"hardwareProfile":{"vmSize":"Standard_DS2_v2"}}`
	if a.VM.ScaleSet {
		size = `"sku":{"name":"Standard_F8s_v2"}`
	}
	switch {
	case r.URL.Path == "/metadata/endpoints":
		entry := fmt.Sprintf(`{"resourceManager":"https://%s/","authentication":{"loginEndpoint":"https://%s","audiences":[%q]}}`,
			a.ResourceManager, a.Login, a.Audience)
		if a.Listed {
			entry = `[{"resourceManager":"https://other.example/","authentication":{"loginEndpoint":"https://login.other.example","audiences":["x"]}},` + entry + "]"
		}
		fmt.Fprint(w, entry)
	case r.Header.Get("Authorization") != "Bearer "+Secret:
		w.WriteHeader(http.StatusUnauthorized)
	case version == "" || version > "2020-09-01": // newer than the hybrid profile
		Reply(http.StatusBadRequest, `{"error":{"code":"NoRegisteredProviderFound"}}`)(w, r)
	case strings.EqualFold(r.URL.Path, a.VM.ResourceID()):
		fmt.Fprintf(w, `{"location":%q,%s}`, a.VM.Location, size)
	case strings.EqualFold(r.URL.Path, a.VM.groupID()):
		fmt.Fprintf(w, `{"location":%q,"managedBy":%q}`, a.VM.Location, aksID(a.ManagedBy))
	default:
		http.NotFound(w, r)
	}
}

func aksID(cluster string) string {
	return "/subscriptions/" + Subscription + "/resourcegroups/shop/providers/Microsoft.ContainerService/managedClusters/" + cluster
}

// Arc returns the ConfigMap of a cluster that has joined Azure Arc.
func Arc(cluster string) Files {
	return ConfigMap("azure-arc", "azure-clusterconfig", Files{
		"AZURE_RESOURCE_NAME": cluster, "AZURE_REGION": "West Europe", "AZURE_SUBSCRIPTION_ID": Subscription,
	})
}
