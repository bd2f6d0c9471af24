package cloud

import "regexp"

// AzureLocal returns Azure Local, which has no metadata service.
func AzureLocal() Cloud {
	return Cloud{Name: "azure-local", ProviderID: regexp.MustCompile(`^moc://`)}
}
