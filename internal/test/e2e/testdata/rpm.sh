# Installs, upgrades and removes the package with rpm. The directory holds the last release and the next.
name=cloud_provider_exporter
textfile=/var/lib/prometheus/node-exporter/cloud_provider_host_proxy.prom
mkdir -p "${textfile%/*}"
# The unit has no other way to get flags before its first start, which must not ask a metadata service.
mkdir -p /etc/systemd/system/$name.service.d
echo 'ARGS="--metadata.endpoint=http://127.0.0.1:1 --zone=site-1"' >/run/args
printf '[Service]\nEnvironmentFile=/run/args\n' >/etc/systemd/system/$name.service.d/args.conf

rpm -i --nodeps last/*.rpm
eventually serves 'zone="site-1"'
systemctl enable --now $name-host-proxy.timer
eventually test -e $textfile

rpm -U --nodeps next/*.rpm
eventually serves 'version="99.0.0"'
systemctl -q is-enabled $name
systemctl -q is-active $name-host-proxy.timer
rm $textfile
systemctl start $name-host-proxy.service
test -e $textfile

rpm -e cloud-provider-exporter
not serves cloud_provider_info
not systemctl -q is-enabled $name
getent group $name
not test -e /var/lib/$name -o -e /usr/bin/host-proxy -o -e $textfile

rpm -i --nodeps next/*.rpm
eventually serves 'version="99.0.0"'
host-proxy show
echo it is installed again
