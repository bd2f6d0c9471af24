# Does what rpm would with the package's files and scripts, which the directory holds.
name=cloud_provider_exporter
tar -xzf payload.tgz -C / --keep-directory-symlink --no-overwrite-dir
echo 'ARGS="--metadata.endpoint=http://127.0.0.1:1 --zone=site-1"' >/etc/default/$name

sh post 1
eventually serves 'zone="site-1"'
systemctl -q is-enabled $name

first=$(systemctl show -P MainPID $name)
sh post 2
sh preun 1
sh postun 1
test "$(systemctl show -P MainPID $name)" != "$first"
eventually serves 'zone="site-1"'

sh preun 0
sh postun 0
not serves cloud_provider_info
not systemctl -q is-enabled $name
getent group $name
not test -e /var/lib/$name
echo it is removed
