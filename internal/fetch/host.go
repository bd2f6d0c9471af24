package fetch

// Host is what the exporter takes from the operating system, apart from files.
type Host struct {
	Getenv   func(string) string
	Hostname func() (string, error)
	// Dial opens every connection. Nil is the system's dialer.
	Dial Dialer
}
