package azure

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// principal is who signs in. With no secret, certificate or token file, it is
// the machine's managed identity.
type principal struct {
	tenant, clientID string
	adfs             bool

	secret      string
	certificate *certificate
	// sendChain is for an application that trusts a certificate by its subject and issuer.
	sendChain bool
	tokenFile string
}

func (p principal) managed() bool {
	return p.secret == "" && p.certificate == nil && p.tokenFile == ""
}

// principal takes the first credentials there are. It does not use
// DefaultAzureCredential, which would run Azure's command-line tools.
func (s *setup) principal(getenv func(string) string) (principal, error) {
	c := s.config
	p := principal{tenant: cmp.Or(getenv("AZURE_TENANT_ID"), string(c.TenantID)), clientID: getenv("AZURE_CLIENT_ID")}
	switch certPath := getenv("AZURE_CLIENT_CERTIFICATE_PATH"); {
	case c.AADClientSecret != "" || s.certificate != nil:
		p = principal{
			tenant:   cmp.Or(string(c.TenantID), p.tenant),
			clientID: cmp.Or(string(c.AADClientID), p.clientID),
			secret:   string(c.AADClientSecret),
		}
		if s.certificate != nil {
			var err error
			p.certificate, err = readCertificate(string(c.AADClientCertPath), string(c.AADClientCertPassword))
			if err != nil {
				return p, fact.Fail(fact.Denied, "%s", err).
					WithRemedy("Check aadClientCertPath and aadClientCertPassword.")
			}
		}
	case getenv("AZURE_CLIENT_SECRET") != "":
		p.secret = getenv("AZURE_CLIENT_SECRET")
	case certPath != "":
		var err error
		if p.certificate, err = readCertificate(certPath, getenv("AZURE_CLIENT_CERTIFICATE_PASSWORD")); err != nil {
			return p, fact.Fail(fact.Denied, "%s", err).
				WithRemedy("Check AZURE_CLIENT_CERTIFICATE_PATH and AZURE_CLIENT_CERTIFICATE_PASSWORD.")
		}
	case getenv("AZURE_FEDERATED_TOKEN_FILE") != "":
		p.tokenFile = getenv("AZURE_FEDERATED_TOKEN_FILE")
	default:
		p.clientID = cmp.Or(p.clientID, string(c.UserAssignedIdentityID))
	}
	p.sendChain = slices.Contains([]string{"1", "true"}, strings.ToLower(getenv("AZURE_CLIENT_SEND_CERTIFICATE_CHAIN")))
	p.adfs = strings.EqualFold(p.tenant, "adfs") || c.IdentitySystem.is("adfs")
	return p, nil
}

func noCredentials(q platform.Query) error {
	ways := "a managed identity, "
	switch {
	case q.Cloud == hub:
		ways = ""
	case q.Evidence.InPod:
		ways = "workload identity, "
	}
	return fact.Absent("there are no Azure credentials").
		WithRemedy("Give the exporter an identity with the Reader role on the machine's resource group: " +
			ways + "AZURE_* variables or --azure.config-file.")
}

// token signs in, and returns an access token for Resource Manager.
func (p principal) token(ctx context.Context, q platform.Query, env environment) (string, error) {
	authority, adfs := env.authority()
	if _, public := knownAs(authority); public && p.adfs {
		return "", fact.Fail(fact.Denied, "the credentials are for AD FS, but the environment signs in with Entra ID").
			WithRemedy("Correct tenantId and identitySystem, or the Resource Manager endpoint.")
	}
	if adfs || p.adfs {
		p.tenant = "adfs" // the only tenant that azidentity accepts there
	}
	watcher := fetch.Watch(ctx)
	options := azcore.ClientOptions{
		Cloud:     azcloud.Configuration{ActiveDirectoryAuthorityHost: authority},
		Retry:     policy.RetryOptions{MaxRetries: -1},
		Transport: watcher.Over(q.Outbound),
	}
	if p.managed() {
		options.Transport = watcher.Over(q.Metadata.WithoutTimeout()) // a token that is not cached can take ten seconds
	}
	if p.tokenFile != "" && q.Evidence.Env(tokenProxyVariable) != "" {
		binding, err := identityBinding(q)
		if err != nil {
			return "", err
		}
		options.Transport = watcher.Over(binding)
	}

	credential, err := p.credential(options)
	if err != nil {
		return "", fact.Fail(fact.Denied, "the Azure credentials are incomplete").
			WithRemedy("Give a tenant ID, a client ID, and a secret, " +
				"a certificate with an RSA key or a federated token.")
	}
	token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{env.audience + "/.default"}})
	if err == nil {
		return token.Token, nil
	}
	problem := watcher.Problem("signing in to Azure")
	switch {
	case p.managed() && q.NoIdentity(problem):
		return "", noCredentials(q)
	case problem.Status >= http.StatusBadRequest && problem.Status <= http.StatusNotFound:
		problem.Reason = fact.Denied
		problem.Cause = fmt.Sprintf("the sign-in at %s was refused (HTTP %d)", authority, problem.Status)
		problem.Remedy = "Check the tenant, the client ID, and that its secret, " +
			"certificate or federated credential is current."
	case p.tokenFile != "" && problem.Reason == fact.BadReply:
		if _, err := os.Stat(p.tokenFile); err != nil {
			problem = fact.Fail(fact.Denied, "the federated token cannot be read").
				WithRemedy("Check AZURE_FEDERATED_TOKEN_FILE.")
		}
	}
	return "", problem
}

// Instance discovery is always off: for a login that it does not know,
// azidentity would ask public Azure about it.
func (p principal) credential(options azcore.ClientOptions) (azcore.TokenCredential, error) {
	switch {
	case p.secret != "":
		return azidentity.NewClientSecretCredential(p.tenant, p.clientID, p.secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case p.certificate != nil:
		return azidentity.NewClientCertificateCredential(p.tenant, p.clientID, p.certificate.chain, p.certificate.key,
			&azidentity.ClientCertificateCredentialOptions{ClientOptions: options,
				DisableInstanceDiscovery: true, SendCertificateChain: p.sendChain})
	case p.tokenFile != "":
		return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
			ClientOptions:            options,
			DisableInstanceDiscovery: true,
			TenantID:                 p.tenant,
			ClientID:                 p.clientID,
			TokenFilePath:            p.tokenFile,
		})
	}
	managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
	if strings.HasPrefix(p.clientID, "/") {
		managed.ID = azidentity.ResourceID(p.clientID)
	} else if p.clientID != "" {
		managed.ID = azidentity.ClientID(p.clientID)
	}
	return azidentity.NewManagedIdentityCredential(managed)
}
