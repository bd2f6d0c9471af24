package azure

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://cloud-provider-azure.sigs.k8s.io/install/configs/

// setup is Azure's settings, with their files read. A reload compares it with the last.
type setup struct {
	// configFile is the path of azure.json, and endpoint is --azure.resource-manager-endpoint.
	configFile, endpoint string
	config               azureJSON
	file                 environment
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
	Cloud, SubscriptionID, ResourceGroup, Location, DisableAzureStackCloud scalar
	ResourceManagerEndpoint                                                endpoint

	TenantID, IdentitySystem                                               scalar
	AADClientID, AADClientSecret, AADClientCertPath, AADClientCertPassword scalar
	UseManagedIdentityExtension, UserAssignedIdentityID                    scalar
}

// environmentJSON is the keys of an environment file that are used.
type environmentJSON struct {
	Name, TokenAudience, ServiceManagementEndpoint   scalar
	ResourceManagerEndpoint, ActiveDirectoryEndpoint endpoint
}

// ReadFiles is for config.Loader. Its error names a file that cannot be used.
func ReadFiles(settings provider.Settings, watch func(paths ...string)) (config.CloudFiles, error) {
	environmentFile := cmp.Or(settings.AzureEnvironmentFile,
		strings.TrimSpace(settings.Getenv("AZURE_ENVIRONMENT_FILEPATH")))
	watch(settings.AzureConfigFile, environmentFile)
	if !validEndpoint(settings.AzureResourceManagerEndpoint) {
		return nil, errors.New("--azure.resource-manager-endpoint: want " + endpointForm)
	}
	c, err := decodeFile[azureJSON](settings.AzureConfigFile)
	if err != nil {
		return nil, err
	}
	file, err := decodeFile[environmentJSON](environmentFile)
	if err != nil {
		return nil, err
	}
	// AKS writes the word msi where a client and its secret would be.
	if c.UseManagedIdentityExtension.is("true") || c.AADClientID == "msi" {
		c.AADClientID, c.AADClientSecret, c.AADClientCertPath = "", "", ""
	}
	s := &setup{
		configFile: settings.AzureConfigFile,
		endpoint:   settings.AzureResourceManagerEndpoint,
		config:     c,
		file: environment{
			name:            string(file.Name),
			resourceManager: string(file.ResourceManagerEndpoint),
			login:           string(file.ActiveDirectoryEndpoint),
			audience:        string(cmp.Or(file.TokenAudience, file.ServiceManagementEndpoint)),
		},
	}
	if _, known := knownAs(string(c.Cloud)); !known && c.Cloud != "" && !c.Cloud.is(stackCloud) {
		s.warn("cloud is not a name that is known; Azure Stack Hub's is " + stackCloud)
	}
	s.warnOfGaps(settings.Getenv)
	if path := string(c.AADClientCertPath); c.AADClientSecret == "" && path != "" {
		watch(path)
		// A node's own azure.json names a file beside it, which a pod may not have.
		if _, err := readCertificate(path, string(c.AADClientCertPassword)); err != nil {
			s.warn(fmt.Sprintf("aadClientCertPath: %s; the rest of the file is used", err))
		} else {
			s.certificate, _ = config.ReadBytes(path)
		}
	}
	return s, nil
}

// warnOfGaps names what a sign-in on Stack Hub would lack. The file's other keys are of use without one.
func (s *setup) warnOfGaps(getenv func(string) string) {
	c := s.config
	isHub := c.Cloud.is(stackCloud) && !c.DisableAzureStackCloud.is("true") ||
		c.IdentitySystem.is("adfs") || c.TenantID.is("adfs")
	if isHub && cmp.Or(s.endpoint, s.file.resourceManager, string(c.ResourceManagerEndpoint)) == "" {
		s.warn("Stack Hub's Resource Manager endpoint is not given, so it cannot be asked; " +
			"set resourceManagerEndpoint, --azure.resource-manager-endpoint or --azure.environment-file")
	}
	secrets := cmp.Or(string(c.AADClientSecret), string(c.AADClientCertPath),
		getenv("AZURE_CLIENT_SECRET"), getenv("AZURE_CLIENT_CERTIFICATE_PATH"), getenv("AZURE_FEDERATED_TOKEN_FILE"))
	if c.AADClientID != "" && secrets == "" {
		s.warn("aadClientId is set, but aadClientSecret and aadClientCertPath are empty, so that client cannot sign in")
	}
}

func (s *setup) warn(aboutAzureJSON string) {
	s.warnings = append(s.warnings, s.configFile+": "+aboutAzureJSON)
}
