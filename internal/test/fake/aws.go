package fake

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// EC2Host is the EC2 API of Instance's region.
const EC2Host = "ec2.eu-west-1.amazonaws.com"

// EC2 is an instance. It serves as its own metadata service.
type EC2 struct {
	ID, Account, Region, Zone, Type string
	Spot                            bool
	Tags                            Labels
	// TagsInMetadata shows the tags in the metadata service, and not only in the API.
	TagsInMetadata bool
	Role           bool
	// TokenOptional lets plain GETs through. OneHop drops the reply to the token request.
	TokenOptional, OneHop bool
}

// Instance returns an instance with no tags and no role.
func Instance() EC2 {
	return EC2{ID: "i-0a1b2c3d4e5f60718", Account: "012345678901", Region: "eu-west-1", Zone: "eu-west-1b", Type: "m7g.large"}
}

// Machine returns the instance as a machine outside Kubernetes.
func (i EC2) Machine() Machine {
	return Machine{
		Name: "ip-10-0-1-17", Metadata: i,
		DMI:   Files{"sys_vendor": "Amazon EC2", "product_name": i.Type, "board_asset_tag": i.ID},
		Hosts: map[string]http.Handler{"ec2." + i.Region + ".amazonaws.com": i.API()},
	}
}

// EKS returns the instance as a node of a managed node group.
func (i EC2) EKS() Machine {
	m := i.Machine()
	m.Issuer = "https://oidc.eks." + i.Region + ".amazonaws.com/id/0F1E2D3C4B5A"
	m.Node = &Node{
		ProviderID: "aws:///" + i.Zone + "/" + i.ID, Kubelet: "v1.34.1-eks-113cf36",
		Labels: Labels{"eks.amazonaws.com/nodegroup": "general"}.Placed(i.Region, i.Zone, i.Type),
	}
	return m
}

func (i EC2) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const tokenHeader = "X-Aws-Ec2-Metadata-Token"
	if r.Method == http.MethodPut && r.URL.Path == "/latest/api/token" {
		switch ttl := r.Header.Get(tokenHeader + "-Ttl-Seconds"); {
		case ttl == "":
			w.WriteHeader(http.StatusBadRequest)
		case i.OneHop:
			Hang()(w, r)
		default:
			w.Header().Set(tokenHeader+"-Ttl-Seconds", ttl)
			fmt.Fprint(w, Secret)
		}
		return
	}
	if !i.TokenOptional && r.Header.Get(tokenHeader) != Secret {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	files := Files{
		"dynamic/instance-identity/document": fmt.Sprintf(`{"accountId":%q,"region":%q,"availabilityZone":%q,"instanceId":%q,"instanceType":%q,"imageId":"ami-0c1f7b7e"}`,
			i.Account, i.Region, i.Zone, i.ID, i.Type),
		"meta-data/instance-id": i.ID, "meta-data/instance-type": i.Type, "meta-data/placement/region": i.Region,
		"meta-data/placement/availability-zone-id": "euw1-az2", "meta-data/instance-life-cycle": "on-demand", "user-data": Secret,
	}
	if i.Spot {
		files["meta-data/instance-life-cycle"] = "spot"
	}
	if i.TagsInMetadata {
		files["meta-data/tags/instance"] = strings.Join(slices.Sorted(maps.Keys(i.Tags)), "\n")
		maps.Copy(files, Files(i.Tags).Under("meta-data/tags/instance/"))
	}
	if i.Role {
		files["meta-data/iam/security-credentials/"] = "node"
		files["meta-data/iam/security-credentials/node"] = AWSCredentials("NODEROLE")
	}
	files.Under("/latest/").ServeHTTP(w, r)
}

// AWSCredentials returns what the metadata service or the Pod Identity agent hands out.
func AWSCredentials(keyID string) string {
	return fmt.Sprintf(`{"Code":"Success","AccessKeyId":%q,"SecretAccessKey":%[2]q,"Token":%[2]q,"Expiration":"2100-01-01T00:00:00Z"}`, keyID, Secret)
}

// API returns an EC2 API that describes whichever instance is asked for as this one.
func (i EC2) API() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 ") {
			EC2Error(http.StatusUnauthorized, "AuthFailure")(w, r)
			return
		}
		if r.FormValue("Action") != "DescribeInstances" || r.FormValue("Filter.1.Name") != "instance-id" || r.FormValue("InstanceId.1") == "" {
			EC2Error(http.StatusBadRequest, "InvalidAction")(w, r)
			return
		}
		var tags strings.Builder
		for key, value := range i.Tags {
			fmt.Fprintf(&tags, "<item><key>%s</key><value>%s</value></item>", key, value)
		}
		fmt.Fprintf(w, "<DescribeInstancesResponse><reservationSet><item><ownerId>%s</ownerId><instancesSet><item><instanceId>%s</instanceId>"+
			"<instanceType>%s</instanceType><tagSet>%s</tagSet></item></instancesSet></item></reservationSet></DescribeInstancesResponse>",
			i.Account, html.EscapeString(r.FormValue("Filter.1.Value.1")), i.Type, &tags)
	}
}

// EC2Error answers as EC2 does when it refuses.
func EC2Error(status int, code string) http.HandlerFunc {
	return Reply(status, "<Response><Errors><Error><Code>"+code+"</Code><Message>"+Secret+"</Message></Error></Errors></Response>")
}

// STS exchanges the web identity token Secret for credentials with the key ID IRSA.
func STS() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("Action") != "AssumeRoleWithWebIdentity" || r.FormValue("WebIdentityToken") != Secret {
			Reply(http.StatusForbidden, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>")(w, r)
			return
		}
		fmt.Fprintf(w, "<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>IRSA</AccessKeyId>"+
			"<SecretAccessKey>%[1]s</SecretAccessKey><SessionToken>%[1]s</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>"+
			"</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>", Secret)
	}
}
