package fetch

import (
	"bytes"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// A decoder takes up to several hundred bytes for each item, however short the
// item is, so the size of a reply alone does not limit memory.
const (
	maxJSONItems = 100_000
	maxXMLItems  = 16_000
)

// tooManyItems returns the limit that a reply is over, in words, or "".
func tooManyItems(body []byte, method fact.Method) string {
	// Only a cloud API's reply can reach an XML decoder.
	if method == fact.ViaCloudAPI && bytes.Count(body, []byte("<"))+bytes.Count(body, []byte("=")) > maxXMLItems {
		return "16,000 XML tags and attributes"
	}
	items, inString := 0, false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			items++
		}
	}
	if items > maxJSONItems {
		return "100,000 JSON values"
	}
	return ""
}
