package azure

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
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

// setup is the options with their files read. A reload compares it with the last.
type setup struct {
	options Options
	config  azureJSON
	file    environment
	// certificate is the content of the file that config names, if it is usable and there is no secret.
	certificate []byte
	warnings    []string
}

func (s *setup) Warnings() []string { return s.warnings }

// setupOf returns the files that are in force.
func setupOf(e *platform.Evidence) *setup {
	if s, ok := e.CloudFiles.(*setup); ok {
		return s
	}
	return &setup{}
}

// azureJSON is the keys of azure.json that are used.
type azureJSON struct {
	cloud, subscription, group, location, endpoint, disableStack string

	tenant, identitySystem, clientID, secret, certPath, certPassword string
	useManagedIdentity, managedIdentity                              string
}

// ReadFiles is for config.Loader. Its error names a file that cannot be used.
func (options Options) ReadFiles(watch func(paths ...string)) (config.CloudFiles, error) {
	watch(options.ConfigFile, options.EnvironmentFile)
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
	if _, known := knownAs(c.cloud); !known && c.cloud != "" && !strings.EqualFold(c.cloud, stackCloud) {
		s.warnings = append(s.warnings, options.ConfigFile+": cloud is not a name that is known; Azure Stack Hub's is "+stackCloud)
	}
	// AKS writes the word msi where a client and its secret would be.
	if isTrue(c.useManagedIdentity) || c.clientID == "msi" {
		c.clientID, c.secret, c.certPath = "", "", ""
	}
	if c.secret == "" && c.certPath != "" {
		watch(c.certPath)
		// A node's own azure.json names a file beside it, which a pod may not have.
		if _, err := readCertificate(c.certPath, c.certPassword); err != nil {
			s.warnings = append(s.warnings, fmt.Sprintf("%s: aadClientCertPath: %s; the rest of the file is used", options.ConfigFile, err))
		} else {
			s.certificate, _ = config.ReadBytes(c.certPath)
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

func isTrue(value string) bool {
	return strings.EqualFold(value, "true")
}
