trap 'echo "failed: $BASH_COMMAND"' ERR

# eventually COMMAND... tries for three minutes.
eventually() {
  for _ in $(seq 720); do "$@" >/dev/null 2>&1 && return; sleep 0.25; done
  echo "gave up waiting for: $*"
  "$@"
}

# serves TEXT succeeds if the exporter's metrics hold the text.
serves() { curl -s --max-time 5 --noproxy '*' "http://${address:-127.0.0.1:19637}/metrics" | grep -F -- "$1"; }

# not COMMAND... is ! in a form that stops the script.
not() { if "$@"; then echo "succeeded: $*" && return 1; fi; }

