package config

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// maxExpanded limits the text that references may add, since each line can double it.
const maxExpanded = 4 << 20

// variables are those that an environment file has set so far.
type variables struct {
	warn warner
	// values holds every variable, and assignments only those of proxy keys.
	values      map[string]string
	assignments []assignment
	// suspects holds the line of each name that looks like a misspelt proxy key.
	suspects    map[string]int
	expanded    int
	switchedOff bool
	// listEndsAt is the line of the last NO_PROXY, or 0.
	listEndsAt int
	// whyNotDirect is set if the file has a line that may be meant to set a proxy.
	whyNotDirect error
}

var (
	reference     = fact.NewPattern(`^\$(?:\w+|\{\w+\})$`)
	mentionsProxy = fact.NewPattern(`(?i)\b(?:https?|no|all)_proxy\b`)
	// A line that was appended to a file without a last line end.
	runTogether = fact.NewPattern(`(?i)(?:^|[^\s_=])(?:https?|no|all)_proxy=`)
	listOfHosts = fact.NewPattern(`^["' \t]*[\w*:/\[\]-]*[.,][\w*:/\[\].,;"' \t-]*$`)
	atHostPort  = fact.NewPattern(`@[\w.\[\]:-]+:\d+\W*$`)
)

// parseEnvironment reads an environment file, a shell script or a systemd drop-in.
func parseEnvironment(text []byte, warn warner) (fetch.Proxy, error) {
	if i := bytes.IndexAny(text, "\x00\r"); i >= 0 {
		return fetch.Proxy{}, fmt.Errorf(
			"line %d: holds a NUL or a lone CR; save the file as UTF-8 with LF or CRLF line ends", LineAt(text, i))
	}
	v := variables{warn: warn, values: map[string]string{}, suspects: map[string]int{}}
	s, read := scanner{rest: string(text), line: 1, inDropIn: isDropIn(text)}, readEnvFile
	if s.inDropIn {
		read = readDropIn
	}
	if err := read(&s, &v); err != nil || v.switchedOff {
		return fetch.Proxy{}, err
	}
	proxy, err := v.proxy()
	if err == nil && proxy.HTTP == "" && proxy.HTTPS == "" {
		err = v.whyNotDirect
	}
	return proxy, err
}

// notDirect notes a line that makes the file bad unless it sets a proxy.
func (v *variables) notDirect(line int, why string) {
	if v.whyNotDirect == nil {
		v.whyNotDirect = fmt.Errorf("line %d: %s", line, why)
	}
}

// set expands a value that is $name or ${name}, or such an item of NO_PROXY.
// Any other $ is text, as in a password.
func (v *variables) set(a assignment) error {
	if runTogether.Matches(a.value) {
		return fmt.Errorf("line %d: a proxy variable starts inside a value; two lines may have run together", a.line)
	}
	if strings.EqualFold(a.key, "NO_PROXY") {
		if err := a.checkList(); err != nil {
			return err
		}
		v.listEndsAt = a.line
		a.value = v.expandList(a)
	} else if value, set := v.lookUp(a.value); set {
		a.value = value
	}
	if v.expanded > maxExpanded {
		return fmt.Errorf("line %d: the variables expand to more than %d MiB", a.line, maxExpanded>>20)
	}
	v.values[a.key] = a.value
	switch name := strings.ToUpper(a.key); {
	case isProxyKey(name):
		v.assignments = append(v.assignments, a)
	case name == "PROXY_ENABLED": // SUSE's /etc/sysconfig/proxy
		v.switchedOff = strings.EqualFold(strings.TrimSpace(a.value), "no")
	case name == "FTP_PROXY", name == "GOPROXY", strings.HasPrefix(name, "CONTAINERD_"): // these are for other programs
	case name == "PROXY", misspelt(name, proxyKeys()...), strings.Contains(name, "HTTP") && strings.Contains(name, "PROX"):
		v.suspects[a.key] = a.line
	}
	return nil
}

// warnIfRestOfList is for a line that sets nothing.
func (v *variables) warnIfRestOfList(line int, text string) {
	if v.listEndsAt > 0 && line == v.listEndsAt+1 && listOfHosts.Matches(text) {
		v.warn("line %d: looks like the rest of NO_PROXY, and is ignored; join it to the line before", line)
	}
}

// checkRestOfLine refuses what follows a proxy's URL on its line, if that looks like the rest of a password with a space.
// Otherwise the start of the password would be taken for a port, and shown. A comment may name a mail address.
func checkRestOfLine(a assignment, rest string) error {
	if !isProxyKey(a.key) || strings.EqualFold(a.key, "NO_PROXY") {
		return nil
	}
	inComment := false
	for word := range strings.FieldsSeq(rest) {
		name, _, assigns := strings.Cut(strings.Trim(word, `"'`), "=")
		isURL := strings.Contains(word, "://") || assigns && isProxyKey(name)
		if strings.Contains(word, "@") && !isURL && (atHostPort.Matches(word) || !inComment && !assigns) {
			return fmt.Errorf("line %d: %s is followed by a word with @; in a password, write a space as %%20 and # as %%23",
				a.line, a.key)
		}
		inComment = inComment || word[0] == '#' || word[0] == ';'
	}
	return nil
}

// lookUp returns the value that text refers to, if it is a reference and that is set.
func (v *variables) lookUp(text string) (value string, set bool) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "$") || !reference.Matches(text) {
		return "", false
	}
	name := strings.Trim(text, "${}")
	delete(v.suspects, name) // it is a helper variable
	value, set = v.values[name]
	v.expanded += len(value)
	return value, set
}

func (v *variables) expandList(a assignment) string {
	var list strings.Builder
	for item := range strings.SplitSeq(fetch.ParseNoProxy(a.value), ",") {
		value, set := v.lookUp(item)
		switch {
		case v.expanded > maxExpanded:
			return ""
		case set:
			item = value
		case strings.HasPrefix(item, "$") && reference.Matches(item):
			v.warn("line %d: %s names a variable%s that no earlier line sets; that item is dropped",
				a.line, a.key, mention(strings.Trim(item, "${}")))
			continue
		}
		list.WriteString(item + ",")
	}
	return strings.Trim(list.String(), ",")
}

func (v *variables) proxy() (fetch.Proxy, error) {
	for _, name := range slices.Sorted(maps.Keys(v.suspects)) {
		v.warn("line %d: a variable%s is ignored; the names that set a proxy are %s",
			v.suspects[name], mention(name), strings.Join(proxyKeys(), ", "))
	}
	return proxyOf(v.assignments, v.warn)
}
