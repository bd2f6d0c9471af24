package azure_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// servicePrincipal is a certificate that the fake logins know.
type servicePrincipal struct {
	key         *rsa.PrivateKey
	certificate *x509.Certificate
}

func newServicePrincipal(t *testing.T) servicePrincipal {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	return servicePrincipal{key, fake.NewCA().Sign(&x509.Certificate{}, key.Public())}
}

// signed checks the signature of a client assertion, as a real login would.
func (p servicePrincipal) signed(form url.Values) bool {
	assertion := form.Get("client_assertion")
	dot := max(0, strings.LastIndexByte(assertion, '.'))
	signature, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(assertion[dot:], "."))
	digest := sha256.Sum256([]byte(assertion[:dot]))
	return rsa.VerifyPKCS1v15(&p.key.PublicKey, crypto.SHA256, digest[:], signature) == nil ||
		rsa.VerifyPSS(&p.key.PublicKey, crypto.SHA256, digest[:], signature, nil) == nil
}

func (p servicePrincipal) pfx(t *testing.T, encoder *pkcs12.Encoder) string {
	data, err := encoder.Encode(p.key, p.certificate, nil, fake.Secret)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func entraStamp() fake.Azure {
	stamp := fake.Stamp()
	stamp.Login, stamp.Listed = "login.microsoftonline.com", true
	return stamp
}

func TestStackHubSignIns(t *testing.T) {
	p := newServicePrincipal(t)
	pemFile := strings.ReplaceAll("\ufeff"+fake.KeyPEM(p.key)+fake.CertificatePEM(p.certificate), "\n", "\r\n")
	inFile := func(content string) func(*harness.Node) string {
		return func(n *harness.Node) string {
			return fmt.Sprintf(`"aadClientCertPath":%q,"aadClientCertPassword":%q`, n.Write("certificate", content), fake.Secret)
		}
	}
	inVariable := func(name string, value func(*harness.Node) string) func(*harness.Node) string {
		return func(n *harness.Node) string {
			n.Env["AZURE_CLIENT_ID"], n.Env[name] = "exporter", value(n)
			return `"aadClientSecret":""`
		}
	}
	credentials := map[string]struct {
		accept func(url.Values) bool
		// keys sets the credentials up, and returns those of them that go in azure.json.
		keys func(*harness.Node) string
	}{
		"secret":          {nil, func(*harness.Node) string { return `"aadClientSecret":"` + fake.Secret + `"` }},
		"secret variable": {nil, inVariable("AZURE_CLIENT_SECRET", func(*harness.Node) string { return fake.Secret })},
		"PEM":             {p.signed, inFile(pemFile)},
		"PFX":             {p.signed, inFile(p.pfx(t, pkcs12.Modern))},
		"legacy PFX":      {p.signed, inFile(p.pfx(t, pkcs12.LegacyDES))},
		"PEM variable":    {p.signed, inVariable("AZURE_CLIENT_CERTIFICATE_PATH", func(n *harness.Node) string { return n.Write("certificate", pemFile) })},
		"workload identity": {
			func(form url.Values) bool { return form.Get("client_assertion") == fake.Secret },
			inVariable("AZURE_FEDERATED_TOKEN_FILE", func(n *harness.Node) string { return n.Write("federated", fake.Secret) }),
		},
	}
	for login, stamp := range map[string]fake.Azure{"AD FS": fake.Stamp(), "Entra ID": entraStamp()} {
		for name, c := range credentials {
			for scaleSet, size := range map[bool]string{false: "Standard_DS2_v2", true: "Standard_F8s_v2"} {
				t.Run(login+"/"+name+"/"+size, func(t *testing.T) {
					stamp.Accept, stamp.VM.ScaleSet = c.accept, scaleSet
					m := stamp.Machine()
					m.AzureJSON = ""
					n := harness.New(t, m)
					r := n.Detect(n.Trust(), "--azure.config-file="+n.Write("azure.json", stamp.AzureJSON(c.keys(n))))
					harness.WantPlace(t, r, "aks-engine", "azure-stack-hub")
					harness.WantField(t, r, fact.InstanceType, size, fact.CloudAPI)
					harness.WantField(t, r, fact.Region, "plant1", fact.CloudAPI)
					// Every name leads to the fakes, so a request for public Azure would show here.
					for _, request := range n.Requests("") {
						if _, own := m.Hosts[request.Service]; !own && strings.Contains(request.Service, ".") || strings.Contains(request.URI, "discovery/instance") {
							t.Errorf("a request went to %s%s", request.Service, request.URI)
						}
					}
				})
			}
		}
	}
}

func TestAKSNameThroughManagedIdentity(t *testing.T) {
	for environment, hosts := range map[string][2]string{
		"AzurePublicCloud":       {"management.azure.com", "https://management.core.windows.net/"},
		"AzureUSGovernmentCloud": {"management.usgovcloudapi.net", "https://management.core.usgovcloudapi.net/"},
		"AzureChinaCloud":        {"management.chinacloudapi.cn", "https://management.core.chinacloudapi.cn/"},
	} {
		t.Run(environment, func(t *testing.T) {
			vm := fake.VM()
			vm.Environment, vm.Identity, vm.Group = environment, hosts[1], "MC_my_shop_Store_front_westeurope"
			m := vm.AKS()
			m.Hosts = fake.Azure{ResourceManager: hosts[0], VM: vm, ManagedBy: "Store_front"}.Hosts()
			n := harness.New(t, m)
			harness.WantField(t, n.Detect(n.Trust()), fact.Cluster, "Store_front", fact.CloudAPI)
		})
	}
}

func TestAzureWithoutIdentityOrIMDS(t *testing.T) {
	vm := fake.VM()
	vm.Group = "nodes"
	r := harness.New(t, vm.AKS()).Detect()
	if a := harness.Attempt(r, fact.CloudAPI); a.Outcome != fact.NoValue || !strings.Contains(r.Fields[fact.Cluster].Hint, "Reader") {
		t.Errorf("the attempt is %+v", a)
	}

	n := harness.New(t, fake.Platforms()["aks-group"])
	n.Break(fake.MetadataService, fake.Hang())
	r = n.Detect("--metadata.timeout=100ms")
	harness.WantFailure(t, r, fact.Metadata, fact.Timeout, "IMDS restriction")
	harness.WantField(t, r, fact.Cluster, "Storefront", fact.Node) // the providerID has it in lower case
}

func TestStackHubEnvironmentFileNeedsNoDiscovery(t *testing.T) {
	stamp := fake.Stamp()
	m := stamp.Machine()
	m.AzureJSON = "\ufeffCloud: AzureStackCloud\r\ntenantId: adfs\r\naadClientId: exporter\r\naadClientSecret: '" + fake.Secret + "'\r\n"
	n := harness.New(t, m)
	n.Env["AZURE_ENVIRONMENT_FILEPATH"] = n.Write("environment.json", fmt.Sprintf(
		`{"name":"AzureStackCloud","resourceManagerEndpoint":"https://%s/","activeDirectoryEndpoint":"https://%s/","tokenAudience":%q}`,
		stamp.ResourceManager, stamp.Login, stamp.Audience))
	harness.WantField(t, n.Detect(n.Trust()), fact.InstanceType, "Standard_DS2_v2", fact.CloudAPI)
	n.WantRequests(stamp.ResourceManager, 1)
}

func TestNoSignInToAnUnknownEnvironment(t *testing.T) {
	for _, keys := range []string{`"cloud":"AzureStackCloud","tenantId":"t"`, `"cloud":"AzureMoonCloud","tenantId":"t"`, `"tenantId":"adfs"`} {
		m := fake.Stamp().Machine()
		m.AzureJSON = `{` + keys + `,"aadClientId":"exporter","aadClientSecret":"` + fake.Secret + `"}`
		n := harness.New(t, m)
		if a := harness.Attempt(n.Detect(n.Trust()), fact.CloudAPI); !strings.Contains(a.Hint, "--azure.resource-manager-endpoint") {
			t.Errorf("with %s the attempt is %+v", keys, a)
		}
		n.WantRequests("", len(n.Requests(fake.MetadataService))+len(n.Requests(fake.KubernetesService)))
	}
}

func TestStackHubRemedies(t *testing.T) {
	stamp, wrongSecret := fake.Stamp(), fake.Stamp()
	wrongSecret.Accept = func(url.Values) bool { return false }
	noRole := stamp.Machine()
	noRole.Hosts[stamp.ResourceManager] = fake.Except("/subscriptions/", fake.Reply(http.StatusForbidden, fake.Secret), noRole.Hosts[stamp.ResourceManager])
	for remedy, c := range map[string]struct {
		machine fake.Machine
		reason  fact.Reason
	}{
		"--tls.ca-file": {stamp.Machine(), fact.TLS}, "client ID": {wrongSecret.Machine(), fact.Denied}, "Reader role": {noRole, fact.Denied},
	} {
		n := harness.New(t, c.machine)
		if c.reason != fact.TLS {
			n.Args = append(n.Args, n.Trust())
		}
		r := n.Detect()
		harness.WantFailure(t, r, fact.CloudAPI, c.reason, remedy)
		harness.WantField(t, r, fact.AccountID, fake.Subscription, fact.Node)
	}
}

func TestBadAzureFilesAreNamedAndNotQuoted(t *testing.T) {
	for content, want := range map[string]string{
		`{"aadClientSecret":"` + fake.Secret: "not valid JSON",
		"{cloud: AzureStackCloud}":           "line 1: not valid JSON",
		"cloud: a\nlocation: [b]":            "line 2: Location: want a single value",
		"aadClientSecret: *" + fake.Secret:   "line 1",
		fake.Secret:                          "key: value",
		`{"kind":"` + fake.Secret + `"}`:     "none of the expected keys",
		"\nresourceManagerEndpoint: http://u:" + fake.Secret + "@example":       "line 2: ResourceManagerEndpoint",
		"{\"cloud\": \"AzureStackCloud\",\n\"location\":\u00a0\"site1\"}":       "line 2: not valid JSON",
		"{\n// the stamp\n\"cloud\": \"AzureStackCloud\", \"location\": \"a\"}": "not valid",
		"{/* the stamp */ \"cloud\": \"AzureStackCloud\", \"location\": \"a\"}": "line 1: not valid JSON",
		"{\"location\": \"a\",\n\"cloud\": {}}":                                 "line 2: Cloud: want a single value",
	} {
		_, err := harness.New(t, fake.Machine{AzureJSON: content}).Create()
		if text := fmt.Sprint(err); !strings.Contains(text, "azure.json") || !strings.Contains(text, want) || strings.Contains(text, fake.Secret) {
			t.Errorf("%q gives %q, want %q", content, text, want)
		}
	}
}

func TestEdgeJoinsArcLater(t *testing.T) {
	n := harness.New(t, fake.Platforms()["aks-edge-offline"])
	n.Start("--cache.ttl=1s").Await("cloud_provider_detection_success 1")
	n.Break(fake.KubernetesService, n.Joined(*n.Node, fake.Arc("press-05")).Kubernetes())
	n.Await(`cluster="press-05"`)
}

func TestAzureJSONForms(t *testing.T) {
	for _, content := range []string{
		`{"cloud":"AzureStackCloud","location":"plant\u0031","resourceManagerEndpoint":"https:\/\/arm.example\/","x":"\ud83d\ude00"}`,
		"\n  {\"CLOUD\": \" AzureStackCloud\", \"Location\": \"plant1\", \"useManagedIdentityExtension\": false, \"tenantId\": null}",
		"---\nCloud: AzureStackCloud\nlocation: plant1\ntenantId:\ntags: {a: b}\n",
		"cloud: AzureStackCloud\nlocation: plant1\naadClientSecret: a\"b //c",
		`{"cloud":"AzureStackCloud","location":"plant1","aadClientCertPath":"not-mounted.pfx"}`,
	} {
		n := harness.New(t, fake.Machine{AzureJSON: content})
		r := n.Detect("--no-cloud-api")
		harness.WantPlace(t, r, "azure-stack-hub", "azure-stack-hub")
		harness.WantField(t, r, fact.Region, "plant1", fact.File)
		if strings.Contains(content, "pfx") != strings.Contains(n.Log.String(), "aadClientCertPath") {
			t.Errorf("for %s the log is:\n%s", content, &n.Log)
		}
	}
}

func TestChangedAzureJSONEndsTheWaitAfterARefusal(t *testing.T) {
	stamp := fake.Stamp()
	m := stamp.Machine()
	m.AzureJSON = stamp.AzureJSON(`"aadClientSecret":"expired"`)
	n := harness.New(t, m)
	n.Start(n.Trust()).Wait()
	harness.WantFailure(t, n.Exporter.Report(), fact.CloudAPI, fact.Denied, "client ID")

	go n.Exporter.Watch(t.Context(), nil)
	n.Write("azure.json", stamp.Machine().AzureJSON)
	n.Await(`instance_type="Standard_DS2_v2"`)
}

func TestPriority(t *testing.T) {
	for _, c := range []struct{ key, label, want string }{
		{`,"priority":"Regular"`, "", "on-demand"}, {`,"priority":"SpotPlus"`, "", "spot"}, {`,"priority":"Low"`, "", "spot"},
		{`,"priority":""`, "", "on-demand"}, {`,"priority":""`, "spot", "spot"}, {"", "", ""},
	} {
		m := fake.VM().Machine().Joined(fake.Node{Labels: fake.Labels{"kubernetes.azure.com/scalesetpriority": c.label}}, nil)
		m.Metadata = fake.Reply(http.StatusOK, `{"location":"westeurope","vmId":"02aa","vmSize":"Standard_B2s"`+c.key+`}`)
		if got := harness.New(t, m).Detect().Fields[fact.CapacityType].Value; got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestUnknownCloudNameGetsAWarning(t *testing.T) {
	if r := harness.New(t, fake.Machine{AzureJSON: `{"cloud":"AzureStackCloud."}`}).Detect(); len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "not a name") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}
