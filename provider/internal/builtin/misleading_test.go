package builtin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

func onAHubWithoutIMDS(cloudName string) fake.Machine {
	m := fake.VM().Machine().Joined(fake.Node{ProviderID: "azure://" + fake.VM().ResourceID(), Labels: fake.Labels{"node.openshift.io/os_id": "rhcos"}}, fake.Files{
		"/apis/config.openshift.io/v1/infrastructures/cluster": `{"metadata":{"name":"cluster"},"status":{"infrastructureName":"mill","platformStatus":{"azure":{"cloudName":"` + cloudName + `"}}}}`,
	})
	m.Args = []string{"--metadata.probe=never", "--cluster-name=named"}
	return m
}

// Each value must also outlast an outage of the Kubernetes API, and then one of the metadata service.
func TestMisleadingSigns(t *testing.T) {
	type labels = fake.Labels
	const gkePool, eksPool, aksPool = "cloud.google.com/gke-nodepool", "eks.amazonaws.com/nodegroup", "kubernetes.azure.com/agentpool"
	p := fake.Platforms()
	on := func(machine string, node fake.Node) fake.Machine { return p[machine].Joined(node, nil) }
	noFirmware := func(node fake.Node) fake.Machine {
		return fake.Machine{Name: "n", Args: []string{"--metadata.probe=never"}}.Joined(node, nil)
	}
	provisioned := fake.VM()
	provisioned.Tags = "aks-managed-poolName:aksmanagedap"
	karpenterOnAKS := provisioned.AKS()
	karpenterOnAKS.Node.Labels["karpenter.sh/nodepool"] = "general"
	lightsail := p["aws"]
	lightsail.Metadata = fake.Except("/latest/meta-data/iam/info",
		fake.Reply(http.StatusOK, `{"InstanceProfileArn" : "arn:aws:iam::012345678901:instance-profile/AmazonLightsailInstanceProfile"}`), lightsail.Metadata)
	minikube := fake.Machine{Name: "sandbox", DMI: fake.Files{"product_name": "kind"}}.
		Joined(fake.Node{Labels: labels{"minikube.k8s.io/version": "v1.36.0", "minikube.k8s.io/name": "mk"}}, nil)

	for name, c := range map[string]struct {
		machine fake.Machine
		field   fact.Field
		// want is the provider, the cloud and the field's value.
		want string
	}{
		"a spot label beside Karpenter's":  {noFirmware(fake.Node{Labels: labels{"karpenter.sh/capacity-type": "on-demand", "eks.amazonaws.com/capacityType": "SPOT"}}), fact.CapacityType, "generic  on-demand"},
		"Karpenter's reserved":             {noFirmware(fake.Node{Labels: labels{"karpenter.sh/capacity-type": "reserved", "cloud.google.com/gke-spot": "true"}}), fact.CapacityType, "generic  "},
		"a pool label beside Karpenter's":  {on("aws", fake.Node{Labels: labels{"karpenter.sh/nodepool": "general", eksPool: "retired"}}), fact.NodePool, "eks aws general"},
		"a tag beside Karpenter's pool":    {karpenterOnAKS, fact.NodePool, "aks azure general"},
		"GKE's pool label on AKS":          {on("azure", fake.Node{Labels: labels{gkePool: "copied", aksPool: "np1"}}), fact.NodePool, "aks azure np1"},
		"GKE's pool label on hardware":     {on("generic", fake.Node{Labels: labels{gkePool: "copied"}}), fact.NodePool, "generic  "},
		"EKS's pool label on k3s on EC2":   {on("aws", fake.Node{Kubelet: "v1.33.1+k3s1", Labels: labels{eksPool: "a"}}), fact.Cluster, "k3s aws "},
		"EKS's pool label, GKE's kubelet":  {noFirmware(fake.Node{Kubelet: "v1.33.1-gke.100", Labels: labels{eksPool: "copied", gkePool: "own"}}), fact.NodePool, "gke gcp own"},
		"GKE's pool label, AKS's others":   {noFirmware(fake.Node{Labels: labels{gkePool: "copied", "kubernetes.azure.com/mode": "user"}}), fact.NodePool, "aks azure "},
		"a pool label in a nested cluster": {on("aws", fake.Node{ProviderID: "vsphere://42", Labels: labels{eksPool: "copied"}}), fact.Cluster, "aws aws "},
		"a pool label and nothing else":    {noFirmware(fake.Node{Labels: labels{gkePool: "own"}}), fact.NodePool, "gke gcp own"},
		"a hosted control plane's pool":    {on("generic", fake.Node{Labels: labels{"node.openshift.io/os_id": "rhcos", "hypershift.openshift.io/nodePool": "w"}}), fact.NodePool, "openshift  w"},
		"OpenShift on a Hub":               {onAHubWithoutIMDS("AzureStackCloud"), fact.Region, "openshift azure-stack-hub "},
		"Lightsail":                        {lightsail, fact.AccountID, "aws aws "},
		"Rancher Desktop on Windows":       {on("generic", fake.Node{Kubelet: "v1.32.3+k3s1", OSImage: "Rancher Desktop WSL Distribution"}), fact.Region, "rancher-desktop  local"},
		"minikube in Docker":               {minikube, fact.Cluster, "minikube  mk"},
		"minikube's stock name": {
			p["generic"].Joined(fake.Node{}, fake.ConfigMap("kube-system", "kubeadm-config", fake.Files{"ClusterConfiguration": "clusterName: mk"})), fact.Cluster, "generic  ",
		},
		"a shape with its size": {
			noFirmware(fake.Node{ProviderID: "ocid1.instance.oc1.phx.a", Labels: labels{}.Placed("", "", "VM.Standard.E5.Flex.6o.48g.1_1b")}), fact.InstanceType, "oracle oracle VM.Standard.E5.Flex",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := harness.New(t, c.machine)
			state := "--state.file=" + n.Path("state.json")
			r := n.Detect(state)
			for _, next := range []string{fake.KubernetesService, fake.MetadataService, ""} {
				if got := r.Provider + " " + r.Cloud + " " + r.Fields[c.field].Value; got != c.want {
					t.Fatalf("before %q fails: got %q, want %q", next, got, c.want)
				}
				if n.Break(next, fake.Reply(http.StatusUnauthorized, "")); next != "" {
					r = n.Restart(state)
				}
			}
		})
	}
}

func TestOpenShiftNamesTheEnvironmentForCredentials(t *testing.T) {
	for cloudName, want := range map[string]string{"AzureStackCloud": "", "AzureChinaCloud": "login.chinacloudapi.cn", "": "login.microsoftonline.com"} {
		m := onAHubWithoutIMDS(cloudName).With(fake.Labels{"AZURE_TENANT_ID": "t", "AZURE_CLIENT_ID": "c", "AZURE_CLIENT_SECRET": fake.Secret})
		m.Hosts = map[string]http.Handler{"login.chinacloudapi.cn": http.NotFoundHandler(), "login.microsoftonline.com": http.NotFoundHandler()}
		n := harness.New(t, m)
		n.Detect(n.Trust())
		for host := range m.Hosts {
			if asked := len(n.Requests(host)) > 0; asked != (host == want) {
				t.Errorf("with the cloudName %q, %s was asked: %t", cloudName, host, asked)
			}
		}
	}
}

func TestAGallerysImageNeedsTheNewerVersion(t *testing.T) {
	const image = "/CommunityGalleries/demo/Images/base/Versions/"
	for name, c := range map[string]struct {
		environment string
		newer       http.Handler
		want        string
		requests    int
	}{
		"latest":  {"AzurePublicCloud", imageReply("", `"communityGalleryImageId":"`+image+`latest","exactVersion":"3.1.4"`), image + "3.1.4", 2},
		"shared":  {"AzurePublicCloud", imageReply("", `"sharedGalleryImageId":"`+image+`1.0.0"`), image + "1.0.0", 2},
		"inexact": {"AzurePublicCloud", imageReply("", `"sharedGalleryImageId":"`+image+`latest"`), "", 2},
		"refused": {"AzurePublicCloud", fake.Reply(http.StatusBadRequest, ""), "", 2},
		"a Hub":   {"AzureStack", nil, "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			m := fake.VM().Machine()
			m.Metadata = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.RawQuery, "=2023-07-01") {
					c.newer.ServeHTTP(w, r)
				} else {
					imageReply(c.environment, `"id":"","version":""`).ServeHTTP(w, r)
				}
			})
			n := harness.New(t, m)
			if r := n.Detect(); r.Fields[fact.ImageID].Value != c.want || !r.Success {
				t.Errorf("got %q with success %t, want %q", r.Fields[fact.ImageID].Value, r.Success, c.want)
			}
			n.WantRequests(fake.MetadataService, c.requests)
		})
	}
}

func imageReply(environment, keys string) http.Handler {
	return fake.Reply(http.StatusOK, fmt.Sprintf(
		`{"azEnvironment":%q,"location":"westeurope","vmId":"1","vmSize":"A1","storageProfile":{"imageReference":{%s}}}`, environment, keys))
}
