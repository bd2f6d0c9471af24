# Kills host-proxy at a later moment each time. The directory holds the program.
site=(--proxy.file=/run/sites/site.env --tls.ca-file=/run/sites/site-ca.pem --connectivity.url=https://registry.example.test/v2/)

for seconds in 0.1 0.2 0.3 0.5 1 4; do
  not timeout -s KILL $seconds ./host-proxy set "${site[@]}"
done
systemctl stop k3s
./host-proxy set "${site[@]}" &
eventually grep -q FLOCK /proc/locks
not ./host-proxy undo 2>/run/said
grep 'another host-proxy' /run/said
wait $!
test "$(pull)" = site
systemctl is-active k3s

not timeout -s KILL 1 ./host-proxy undo
./host-proxy undo
test "$(pull)" = factory
./host-proxy show
not test -e /etc/default/host-proxy

# Each of these characters reaches the service.
cat >/run/odd.json <<'JSON'
{"Network": {"Proxy": {"Https": "http://SITE\\ops:a%25 $b'\"\\c@proxy.site.test:8080"}}}
JSON
./host-proxy set --proxy.file=/run/odd.json --no-check
url=$(tr '\0' '\n' <"/proc/$(systemctl show -P MainPID k3s)/environ" | sed -n 's/^HTTPS_PROXY=//p')
test "$(printf %b "${url//%/\\x}")" = 'http://SITE\ops:a% $b'\''"\c@proxy.site.test:8080'
echo every run was finished
