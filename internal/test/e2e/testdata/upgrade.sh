# Upgrades the last release on an appliance that it has moved to its site. The directory holds both versions' packages.
name=cloud_provider_exporter
textfile=/var/lib/prometheus/node-exporter/cloud_provider_host_proxy.prom
echo 'ARGS="--metadata.endpoint=http://127.0.0.1:1"' >/etc/default/$name
mkdir -p "${textfile%/*}"
dpkg --force-confold -i last/*.deb >/dev/null
systemctl enable --now $name-host-proxy.timer
$name host-proxy set --proxy.file=/run/sites/site.env --tls.ca-file=/run/sites/site-ca.pem --no-check
eventually test -s $textfile

dpkg --force-confold -i next/*.deb >/dev/null
systemctl -q is-enabled $name-host-proxy.timer
systemctl -q is-active $name-host-proxy.timer
test "$(pull)" = site
host-proxy undo
test "$(pull)" = factory
systemctl start $name-host-proxy.service
grep 'proxy="http://proxy.factory.test:3128",service="k3s"' $textfile
not $name host-proxy show
echo the upgrade has kept the timer and the journal
