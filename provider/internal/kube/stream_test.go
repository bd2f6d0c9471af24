package kube

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// A real Node is mostly its list of images, which is read and dropped.
func BenchmarkListOf1000Nodes(b *testing.B) {
	image := `{"names":["registry.example/application@sha256:` + strings.Repeat("0", 200) + `"],"sizeBytes":1},`
	node := `{"metadata":{"name":"a","labels":{"a":"b"}},"status":{"images":[` + strings.Repeat(image, 50) + `{}]}}`
	list := `{"items":[` + strings.Repeat(node+",", 999) + node + `]}`
	b.SetBytes(int64(len(list)))
	for b.Loop() {
		s := &stream{body: io.LimitedReader{R: strings.NewReader(list), N: fetch.MaxAPIReply}, silence: time.NewTimer(time.Hour)}
		s.Decoder = json.NewDecoder(&s.body)
		var nodes []*Node
		_, err := s.readList(func(object nodeObject) error {
			nodes = append(nodes, object.compact(platform.Annotations{}))
			return nil
		})
		if err != nil || len(nodes) != 1000 {
			b.Fatal(len(nodes), err)
		}
	}
}
