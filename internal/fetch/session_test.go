package fetch

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

func TestRedirectKeepsAnEscapedSlash(t *testing.T) {
	base := &url.URL{Scheme: "http", Host: "127.0.0.1", Path: "/base/"}
	got := Redirect(httptest.NewRequest(http.MethodGet, "http://cloud.example/tags/a%2Fb", nil), base).URL.String()
	if got != "http://127.0.0.1/base/tags/a%2Fb" {
		t.Errorf("got %s", got)
	}
}
