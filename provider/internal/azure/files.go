package azure

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"go.yaml.in/yaml/v3"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

// Options are the settings that only Azure has. All are optional.
type Options struct {
	// ConfigFile is the cloud controller's azure.json.
	ConfigFile string
	// EnvironmentFile describes a custom cloud, as azurestackcloud.json does.
	EnvironmentFile string
	// Endpoint is Resource Manager's URL.
	Endpoint string
}

// setup is the options with their files read.
type setup struct {
	options Options
	config  azureJSON
	file    environment
	// certificate is the one that config names, if it has no secret.
	certificate *certificate
}

// azureJSON is the keys of azure.json that are used.
type azureJSON struct {
	cloud, subscription, group, location, endpoint, disableStack string

	tenant, identitySystem, clientID, secret, certPath, certPassword string
	useManagedIdentity, managedIdentity                              string
}

func load(options Options) (*setup, error) {
	s := &setup{options: options}
	if !validEndpoint(options.Endpoint) {
		return nil, errors.New("--azure.resource-manager-endpoint: " + wantEndpoint)
	}
	c := &s.config
	err := readKeys(options.ConfigFile, []key{
		{"cloud", &c.cloud}, {"subscriptionId", &c.subscription}, {"resourceGroup", &c.group}, {"location", &c.location},
		{"resourceManagerEndpoint", &c.endpoint}, {"disableAzureStackCloud", &c.disableStack},
		{"tenantId", &c.tenant}, {"identitySystem", &c.identitySystem}, {"aadClientId", &c.clientID},
		{"aadClientSecret", &c.secret}, {"aadClientCertPath", &c.certPath}, {"aadClientCertPassword", &c.certPassword},
		{"useManagedIdentityExtension", &c.useManagedIdentity}, {"userAssignedIdentityID", &c.managedIdentity},
	})
	if err != nil {
		return nil, err
	}
	// AKS writes the word msi where a client and its secret would be.
	if isTrue(c.useManagedIdentity) || c.clientID == "msi" {
		c.clientID, c.secret, c.certPath = "", "", ""
	}
	if c.secret == "" && c.certPath != "" {
		if s.certificate, err = readCertificate(c.certPath, c.certPassword); err != nil {
			return nil, fmt.Errorf("%s: aadClientCertPath: %w", options.ConfigFile, err)
		}
	}

	var serviceManagement string
	err = readKeys(options.EnvironmentFile, []key{
		{"name", &s.file.name}, {"resourceManagerEndpoint", &s.file.resourceManager}, {"activeDirectoryEndpoint", &s.file.login},
		{"tokenAudience", &s.file.audience}, {"serviceManagementEndpoint", &serviceManagement},
	})
	s.file.audience = cmp.Or(s.file.audience, serviceManagement)
	return s, err
}

type key struct {
	name  string
	value *string
}

// readKeys reads a file as Azure's cloud controller does: as YAML, of which
// JSON is a form, with keys in any letter case, and ignoring those it does not know.
func readKeys(path string, keys []key) error {
	if path == "" {
		return nil
	}
	text, err := config.ReadText(path)
	if err != nil {
		return err
	}
	top, err := config.ParseYAML(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	found := false
	for name, value := range config.Pairs(top) {
		i := slices.IndexFunc(keys, func(k key) bool { return strings.EqualFold(k.name, name.Value) })
		if i < 0 || config.IsNull(value) {
			continue
		}
		k, text := keys[i], strings.TrimSpace(value.Value)
		switch {
		case value.Kind != yaml.ScalarNode:
			return fmt.Errorf("%s: line %d: %s: want a single value", path, value.Line, k.name)
		case (k.name == "resourceManagerEndpoint" || k.name == "activeDirectoryEndpoint") && !validEndpoint(text):
			return fmt.Errorf("%s: line %d: %s: %s", path, value.Line, k.name, wantEndpoint)
		}
		*k.value, found = text, true
	}
	if !found {
		return fmt.Errorf("%s: has none of the expected keys, such as %s and %s", path, keys[0].name, keys[1].name)
	}
	return nil
}

func isTrue(value string) bool {
	return strings.EqualFold(value, "true")
}

type certificate struct {
	chain []*x509.Certificate
	key   crypto.PrivateKey
}

// readCertificate reads PFX or PEM. azidentity's own reader knows only PFX's
// old ciphers, which OpenSSL 3 and current Windows no longer write.
func readCertificate(path, password string) (*certificate, error) {
	data, err := config.ReadBytes(path)
	if err != nil {
		return nil, err
	}
	key, leaf, issuers, err := pkcs12.DecodeChain(data, password)
	if err == nil {
		return &certificate{append([]*x509.Certificate{leaf}, issuers...), key}, nil
	}
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, fmt.Errorf("%s: the password is wrong", path)
	}
	text, err := config.ReadText(path)
	if err != nil {
		return nil, err
	}
	chain, key, err := azidentity.ParseCertificates(text, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: is neither PFX, nor PEM with a certificate and its unencrypted key", path)
	}
	return &certificate{chain, key}, nil
}
