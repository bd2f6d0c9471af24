package explain

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"
	"sync"
)

//go:embed page.html
var pageSource string

// Handler serves the report as a page, or with ?format= as JSON or text.
func Handler(whole func() Report) http.Handler {
	report := func() Report { return whole().withoutUnusedLabels() }
	// Parsed on first use: most exporters never show the page.
	page := sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
		// An error from here on means that the client has gone.
		switch strings.ToLower(r.URL.Query().Get("format")) {
		case "json":
			header.Set("Content-Type", "application/json")
			_ = report().WriteJSON(w)
		case "text":
			header.Set("Content-Type", "text/plain; charset=utf-8")
			_ = report().WriteText(w)
		case "", "html":
			header.Set("Content-Type", "text/html; charset=utf-8")
			_ = page().Execute(w, report())
		default:
			http.Error(w, "format must be html, json or text", http.StatusBadRequest)
		}
	})
}
