package azure

import (
	"net/url"
	"path"
	"testing"
)

func TestClusterFromGroup(t *testing.T) {
	for group, want := range map[string]string{
		"MC_shop_Store_westeurope": "Store", "mc_shop_store_WestEurope": "store",
		"MC_my_shop_Store_westeurope": "", "MC_shop_Store_eastus": "", "nodes": "", "XX_shop_Store_westeurope": "",
	} {
		if got := clusterFromGroup(group, "westeurope"); got != want {
			t.Errorf("%s gives %q, want %q", group, got, want)
		}
	}
}

func FuzzResourceID(f *testing.F) {
	f.Add("azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/p/virtualMachines/3")
	f.Add("/subscriptions/../resourceGroups/a?b#c/providers/Microsoft.Compute/virtualMachines/%2f")
	f.Fuzz(func(t *testing.T, id string) {
		v := parseVM(id)
		if v == (vm{}) {
			return
		}
		// Whatever the ID holds, the request is for that machine and nothing else.
		u, err := url.Parse("https://arm.example" + v.path())
		if err != nil || u.RawQuery != "" || u.Fragment != "" || path.Clean(u.Path) != u.Path || parseVM(u.Path) != v {
			t.Errorf("%q leads to %v, %v", id, u, err)
		}
	})
}

func FuzzDiscovery(f *testing.F) {
	f.Add(`{"authentication":{"loginEndpoint":"https://adfs.example/adfs","audiences":["a"]}}`)
	f.Add(`[{"resourceManager":"https://arm.example/","authentication":{"loginEndpoint":"http://login.example","audiences":["a"]}},{}]`)
	f.Fuzz(func(t *testing.T, body string) {
		env, ok := parseDiscovery([]byte(body), "https://arm.example")
		if authority, _ := env.authority(); ok && (env.audience == "" || len(authority) <= len("https://") || !validEndpoint(env.login)) {
			t.Errorf("%q gives %+v", body, env)
		}
	})
}
