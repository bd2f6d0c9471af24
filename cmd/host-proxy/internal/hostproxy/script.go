package hostproxy

import (
	"bytes"
	"regexp"
	"strings"
)

// turnedOff starts a line of a service's script that host-proxy has made a comment.
const turnedOff = "# Turned off by host-proxy: "

// setsProxy matches a statement that sets a proxy variable. Its groups are the name and the rest.
var setsProxy = regexp.MustCompile(`(?mi)^[ \t]*(?:export[ \t]+)?(` + proxyVariableName + `)=((?:.*\\\n)*.*)`)

// scriptEnvironment returns the proxy variables that a shell script sets.
func scriptEnvironment(script string) environment {
	e := environment{}
	for _, match := range setsProxy.FindAllStringSubmatch(script, -1) {
		value, _, _ := strings.Cut(strings.ReplaceAll(match[2], "\\\n", ""), " #")
		e[match[1]] = strings.Trim(strings.TrimSpace(value), `"'`)
	}
	return e
}

// withoutProxyLines makes a comment of each line of a shell script that sets a proxy.
// The new proxy is not written there: MicroK8s logs every line that it runs, password included.
func withoutProxyLines(script []byte) []byte {
	return setsProxy.ReplaceAllFunc(script, func(lines []byte) []byte {
		return append([]byte(turnedOff), bytes.ReplaceAll(lines, []byte("\n"), []byte("\n"+turnedOff))...)
	})
}

// withProxyLinesOf turns on again the lines that were on in an earlier version of the script.
func withProxyLinesOf(script, earlier []byte) []byte {
	var result []byte
	for line := range bytes.Lines(script) {
		if original, isOff := bytes.CutPrefix(line, []byte(turnedOff)); isOff && !bytes.Contains(earlier, line) {
			line = original
		}
		result = append(result, line...)
	}
	return result
}
