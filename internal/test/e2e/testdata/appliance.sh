# Moves an appliance to its site, to no proxy, and back. The directory holds the package.
name=cloud_provider_exporter
echo 'ARGS="--metadata.endpoint=http://127.0.0.1:1 --cache.ttl=1s"' >/etc/default/$name
dpkg --force-confold -i ./*.deb >/dev/null 2>&1
echo 'connectivity_urls: [https://registry.example.test/v2/]' >/etc/$name/config.yml
site=(--proxy.file=/run/sites/site.env --tls.ca-file=/run/sites/site-ca.pem)
pids() { systemctl show -P MainPID containerd k3s; }
# OpenSSL numbers its links to certificates by chance, so only what they lead to is compared.
files() {
  md5sum /etc/ssl/certs/* 2>&1 | cut -c1-32 | sort -u
  find /etc /usr/local -not -type d -not -path '/etc/ssl/certs/*.[0-9]' -exec ls -lLd --time-style=+ {} + 2>&1
  find /etc /usr/local -type f -exec md5sum {} +; find /etc -type d
}
# refused TEXT COMMAND... succeeds if the command fails, says the text, and leaves the factory's files and proxy.
refused() {
  local text=$1 && shift
  not "$@" >/run/said 2>&1
  grep -qF -- "$text" /run/said || { cat /run/said && false; }
  files | sort | diff /run/factory-files -
  test "$(pull)" = factory
}
update-ca-certificates --fresh >/dev/null
files | sort >/run/factory-files
test "$(pull)" = factory
host-proxy show

# Nothing is restarted by a refusal or a dry run.
before=$(pids)
refused 'as root' setpriv --reuid=65534 host-proxy set "${site[@]}"
refused systemd unshare --mount sh -c "mount -t tmpfs none /run/systemd && host-proxy set ${site[*]}"
refused 'not trusted' host-proxy set "${site[0]}"
refused site.evn host-proxy set --proxy.file=/run/sites/site.evn
refused 'give --no-check' host-proxy set "${site[@]}" --config.file=
refused 'not installed' unshare --mount sh -c "mount --bind /dev/null /usr/sbin/update-ca-certificates && host-proxy set ${site[*]}"
refused 'read-only' unshare --mount sh -c "mount --bind -o ro /etc/systemd/system /etc/systemd/system && host-proxy set ${site[*]}"
refused 'no space' unshare --mount sh -c "mount -t tmpfs -o size=4k none /var/lib && (cat /dev/zero >/var/lib/full; host-proxy set ${site[*]})"
refused 'no space' unshare --mount sh -c "mount -t tmpfs -o size=4k none /etc/default && (cat /dev/zero >/etc/default/full; host-proxy set ${site[*]})"
host-proxy set "${site[@]}" --dry-run | grep -x 'restart   k3s'
files | sort | diff /run/factory-files -
test "$(pids)" = "$before"

# A service that never comes up with the site's proxy.
mkdir -p /run/systemd/system/k3s.service.d
cat >/run/systemd/system/k3s.service.d/hang.conf <<'UNIT'
[Service]
TimeoutStartSec=0
ExecStartPre=sh -c 'case $$HTTPS_PROXY in *site*) sleep infinity;; esac'
UNIT
refused 'Everything was put back' host-proxy set "${site[@]}" --restart.timeout=3s
rm -r /run/systemd/system/k3s.service.d
host-proxy show

began=$(date +%s%N)
host-proxy set "${site[@]}" | tee /run/said
echo "A set took $((($(date +%s%N) - began) / 1000000)) ms."
test "$(pull)" = site
eventually serves 'proxy="http://proxy.site.test:8080"'
eventually serves 'v2/"} 1'
$name check
k3s_environment() { tr '\0' '\n' <"/proc/$(systemctl show -P MainPID k3s)/environ"; }
k3s_environment | grep -qxF "$(grep HTTPS /run/sites/site.env)"
k3s_environment | grep -q '^NO_PROXY=.site.test,.*192.168.0.0/24'
k3s_environment | not grep -a factory
{ cat /run/said; systemctl show containerd k3s $name; journalctl; host-proxy show --output=json; } | not grep -e 'tech:' -e join-s3cr3t
setpriv --reuid=65534 --regid=65534 --clear-groups grep -rls 'tech:' /etc /var | not grep .

before=$(pids)
host-proxy set "${site[@]}" | grep 'Nothing to change'
test "$(pids)" = "$before"
# The check passes only on the CA that this would remove.
not host-proxy set "${site[0]}"

# The timer shows a service that has another proxy.
mkdir -p /var/lib/prometheus/node-exporter
printf '[Service]\nEnvironment=HTTPS_PROXY=other.test:1\nExecStart=sleep infinity\n' >/run/systemd/system/docker.service
systemctl start docker
not host-proxy show
systemctl start $name-host-proxy.timer
eventually grep 'proxy="http://other.test:1",service="docker"' /var/lib/prometheus/node-exporter/cloud_provider_host_proxy.prom
not systemctl is-failed $name-host-proxy.service
not host-proxy set "${site[@]}" >/run/said 2>&1
grep -- --stop-containers /run/said
systemctl stop docker $name-host-proxy.timer
rm /run/systemd/system/docker.service
systemctl daemon-reload

host-proxy set --proxy.file=/dev/null --no-check
test "$(pull)" = none
k3s_environment | not grep -ai proxy
host-proxy undo
test "$(pull)" = site
echo the appliance is back on site
