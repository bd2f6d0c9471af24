# Installs, upgrades, removes and purges the package. The directory holds it, the next version, and AWS's metadata mock.
name=cloud_provider_exporter
files() { find /etc /usr /var/lib /lib/ -not -path '/var/lib/dpkg/*' \( -name '*cloud?provider*' -o -type f -size -64k -path '/etc/*' -not -name '*-' -exec grep -q $name {} \; \) -print; }
files >/tmp/before

systemd-run -q --unit=mock "$PWD/ec2-metadata-mock" --hostname=127.0.0.1 --port=1338
eventually curl -sf http://127.0.0.1:1338/latest/meta-data/instance-id
mkdir -p /run/firmware/class/dmi/id
echo 'Amazon EC2' >/run/firmware/class/dmi/id/sys_vendor
# Written first, since the service starts on install and must ask only the mock.
echo 'ARGS="--metadata.endpoint=http://127.0.0.1:1338 --path.sysfs=/run/firmware --no-cloud-api"' >/etc/default/$name

dpkg --force-confold -i ./*.deb
eventually serves 'zone="us-east-1f"'
eventually test -s /var/lib/$name/state.json
systemctl -q is-enabled $name
dpkg -L cloud-provider-exporter | grep -e /THIRD_PARTY_LICENSES.txt
not systemctl -q is-enabled $name-textfile.timer
test "$(stat -c %U /proc/"$(systemctl show -P MainPID $name)"/)" = $name

cat >/etc/$name/config.yml <<'YAML'
cluster_name: it's "a" $b \ `c` %d
YAML
systemctl reload $name
eventually serves "cluster=\"it's"

# systemd reads the env output back unchanged.
. /etc/default/$name
$name detect $ARGS --config.file=/etc/$name/config.yml --output=env --output.file=/run/cloud.env
test "$(systemd-run -qP -p EnvironmentFile=/run/cloud.env printenv CLOUD_INFO_CLUSTER)" = "$(cut -d' ' -f2- /etc/$name/config.yml)"

# An upgrade during an outage keeps the config and the labels.
systemctl stop mock
dpkg --force-confold -i next/*.deb
eventually serves 'version="99.0.0"'
eventually serves 'cloud_provider_detection_success 0'
serves 'zone="us-east-1f"'
serves "cluster=\"it's"

# Textfile mode, with a service that stays disabled through an upgrade.
textfile=/var/lib/prometheus/node-exporter/cloud_provider.prom
mkdir -p "$(dirname $textfile)"
systemctl disable --now $name
systemctl enable --now $name-textfile.timer
eventually grep 'zone="us-east-1f"' $textfile
test "$(stat -c %a $textfile)" = 644
dpkg --force-confold -i next/*.deb
not systemctl -q is-active $name
systemctl -q is-active $name-textfile.timer

# Going back to the service leaves no file, and neither does a removal with the file in another place.
systemctl disable --now $name-textfile.timer
eventually not test -e $textfile
echo "TEXTFILE='${textfile%/*}/my own.prom'" >>/etc/default/$name
systemctl enable --now $name-textfile.timer
eventually test -s "${textfile%/*}/my own.prom"

dpkg -r cloud-provider-exporter
test -s /var/lib/$name/state.json
test -s /etc/$name/config.yml
dpkg -P cloud-provider-exporter
files | diff /tmp/before -
rmdir "${textfile%/*}"
not serves cloud_provider_info
echo nothing is left
