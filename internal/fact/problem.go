package fact

import (
	"errors"
	"fmt"
)

// Reason is the kind of a failure, as the label reason spells it.
type Reason string

// The reasons.
const (
	Timeout     Reason = "timeout"
	Unreachable Reason = "unreachable"
	HopLimit    Reason = "hop_limit"
	Denied      Reason = "denied"
	Throttled   Reason = "throttled"
	ServerError Reason = "server_error"
	BadReply    Reason = "bad_reply"
	TLS         Reason = "tls"
	Proxy       Reason = "proxy"
)

// Problem is why a source gave nothing: it failed, or it has no such value.
//
// Its text goes to logs and pages, so it is always written by this program.
// The text of a library's error is never copied into it, since that can quote
// a reply or a URL with a password.
type Problem struct {
	// Reason is empty when there is no such value here, which is no failure.
	Reason Reason `json:"reason,omitempty"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy,omitempty"`
	// Status is the HTTP status that showed the problem, if one did.
	Status int `json:"status,omitempty"`
	// Stack is that of a panic. It goes only to the log.
	Stack string `json:"-"`
	// Detail is a library's own words, where they can hold no secret. It goes only to the debug log.
	Detail string `json:"-"`
}

// Fail returns a failure.
func Fail(reason Reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Cause: fmt.Sprintf(format, args...)}
}

// Absent returns the problem "no such value here".
func Absent(format string, args ...any) *Problem {
	return &Problem{Cause: fmt.Sprintf(format, args...)}
}

// WithRemedy returns a copy of p that says what to do about it.
func (p *Problem) WithRemedy(remedy string) *Problem {
	c := *p
	c.Remedy = remedy
	return &c
}

// WithDetail returns a copy of p with a library's error, which must not be one that can quote a secret.
func (p *Problem) WithDetail(err error) *Problem {
	c := *p
	c.Detail = err.Error()
	return &c
}

// Failed reports whether p is a failure. A nil Problem is none.
func (p *Problem) Failed() bool {
	return p != nil && p.Reason != ""
}

func (p *Problem) Error() string {
	return p.Cause
}

// ProblemOf returns the Problem in err, or nil if err is nil. An error from
// elsewhere becomes a bad reply, with its type and without its text.
func ProblemOf(err error) *Problem {
	if err == nil {
		return nil
	}
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return &Problem{Reason: BadReply, Cause: "the reply could not be understood", Detail: fmt.Sprintf("%T", err)}
}

// StatusOf returns the HTTP status behind err, or 0.
func StatusOf(err error) int {
	if p := ProblemOf(err); p != nil {
		return p.Status
	}
	return 0
}
